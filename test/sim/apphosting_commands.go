package sim

import (
	"fmt"
	"strings"
	"time"
)

func (h *appHosting) installCommands() {
	d := h.d
	for _, verb := range []string{"activate", "start", "stop", "deactivate", "uninstall"} {
		d.handleCommand(execMode, "app-hosting "+verb+" appid <id>", func(_ *Console, args []string) string {
			return h.perform(Entry{}, verb, args[0], "")
		})
	}
	for _, verb := range []string{"install", "upgrade"} {
		d.handleCommand(execMode, "app-hosting "+verb+" appid <id> package <file>", func(_ *Console, args []string) string {
			return h.perform(Entry{}, verb, args[0], args[1])
		})
	}
	d.handleCommand(execMode, "app-hosting verification enable", func(*Console, []string) string { return h.setVerification(true) })
	d.handleCommand(execMode, "app-hosting verification disable", func(*Console, []string) string { return h.setVerification(false) })

	show := func(syntax string, print func(args []string) string) {
		d.handleQuery(execMode, "show app-hosting "+syntax, func(_ *Console, args []string) string {
			if !h.isReady() {
				return ioxUnavailable
			}
			if len(args) > 0 && h.apps[args[0]] == nil {
				return fmt.Sprintf("%% Error: The application: %s, does not exist", args[0])
			}
			return print(args)
		})
	}
	show("list", h.showList)
	show("resource", h.showResource)
	show("infra", h.showInfra)
	show("detail appid <id>", func(args []string) string { return h.showDetail(h.apps[args[0]]) })
	show("detail", func([]string) (all string) {
		for _, a := range h.listed() {
			all += h.showDetail(a) + "\n"
		}
		return all
	})
	show("utilization appid <id>", func(args []string) string {
		a := h.apps[args[0]]
		cpu, memory, _ := a.usage()
		return fmt.Sprintf("Application: %s\nCPU Utilization:\n  CPU Allocation: %d units\n  CPU Used:       %d.00 %%\n\n"+
			"Memory Utilization:\n  Memory Allocation: %d MB\n  Memory Used:       %d KB\n", a.name, a.reserved.CPUUnits, cpu, a.reserved.MemoryMB, memory)
	})
	d.handleQuery(execMode, "show iox", h.showIOx)
	h.installConfigCommands()
}

func (h *appHosting) showList([]string) string {
	if len(h.apps) == 0 {
		return "No App found"
	}
	list := fmt.Sprintf("%-40s State\n%s\n", "App id", strings.Repeat("-", 57))
	for _, a := range h.listed() {
		list += fmt.Sprintf("%-40s %s\n", a.name, a.state)
	}
	return list
}

func (h *appHosting) showResource([]string) string {
	p, free := h.d.profile, h.available()
	return fmt.Sprintf("CPU:\n  Quota: %d(Percentage)\n  Available: %d(Percentage)\nVCPU:\n  Count: %d\n"+
		"Memory:\n  Quota: %d(MB)\n  Available: %d(MB)\nStorage space:\n  Total: %d(MB)\n  Available: %d(MB)\n",
		p.cpuPercent, h.percent(free.CPUUnits), p.vcpu, p.memoryMB, free.MemoryMB, p.diskMB, free.DiskMB)
}

func (h *appHosting) showInfra([]string) string {
	p, free := h.d.profile, h.available()
	return fmt.Sprintf("IOX version: 2.12.0.0\nApp signature verification: %s\nInternal working directory: /vol/usb1/iox\n\n"+
		"CPU:\n  Quota: %d(Percentage)\n  Available: %d(Percentage)\n  Quota: %d(Units)\n  Available: %d(Units)\n",
		enabledWord(h.verifySignature), p.cpuPercent, h.percent(free.CPUUnits), p.cpuUnits, free.CPUUnits)
}

func (h *appHosting) showIOx(*Console, []string) string {
	state := "Not Running"
	if h.isEnabled() && !time.Now().Before(h.readyAt) {
		state = "Running"
	}
	services := []string{"IOx service (CAF)", "IOx service (HA)", "IOx service (IOxman)", "Libvirtd"}
	if !h.d.profile.router {
		services = append(services, "Dockerd")
	}
	summary := "IOx Infrastructure Summary:\n---------------------------\n"
	for _, service := range services {
		summary += fmt.Sprintf("%-30s : %s\n", service, state)
	}
	return summary
}

func (h *appHosting) showDetail(a *app) string {
	var out strings.Builder
	field := func(name string, value ...any) { fmt.Fprintf(&out, "%-22s : %s\n", name, fmt.Sprint(value...)) }
	field("App id", a.name)
	field("Owner", "iox")
	field("State", a.state)
	out.WriteString("Application\n")
	field("  Type", "docker")
	field("  Path", a.path)
	out.WriteString("\nResource reservation\n")
	field("  Memory", a.reserved.MemoryMB, " MB")
	field("  Disk", a.reserved.DiskMB, " MB")
	field("  CPU", a.reserved.CPUUnits, " units")
	field("  VCPU", a.reserved.VCPU)
	if a.active() {
		fmt.Fprintf(&out, "\nNetwork interfaces\n  %s\neth%d:\n", strings.Repeat("-", 39), a.network.guest)
		field("  MAC address", strings.ReplaceAll(h.mac(a), ":0", ":"))
		if address := h.reportedAddress(a); address != "" {
			field("  IPv4 address", address)
		}
		field("  Network name", a.network.name)
	}
	out.WriteString("\nDocker\n------\nRun-time information\n")
	field("  Run options in use", a.runOptions)
	return out.String()
}
