package sim

// No output of NX-OS app hosting has been published, so this is IOx as IOS-XE shows it, behind NX-OS's commands.
func init() {
	extend(nxOS, func(d *Device) {
		d.profile.flashBytes, d.profile.diskPool = 50000<<20, "persist-disk"
		d.profile.cpuUnits, d.profile.cpuPercent, d.profile.memoryMB, d.profile.diskMB, d.profile.vcpu = 7400, 25, 3840, 9000, 2
		d.installFiles()
		d.installAppHosting()

		stateOf[*appHosting](d).installNXOSCommands()
	})
}

func (h *appHosting) installNXOSCommands() {
	d := h.d
	for _, verb := range []string{"activate", "start", "stop", "deactivate", "uninstall"} {
		d.handleCommand(configMode, "app-hosting "+verb+" appid <id>", func(_ *Console, args []string) string {
			return h.perform(Entry{}, verb, args[0], "")
		})
	}
	d.handleCommand(configMode, "app-hosting install appid <id> package <file>", func(_ *Console, args []string) string {
		// An install empties the app's configuration.
		if config := h.configOf(args[0]); config != nil && h.apps[args[0]] == nil {
			clear(config)
			config["application-name"] = args[0]
		}
		return h.perform(Entry{}, "install", args[0], args[1])
	})
	d.handleCommand(configMode, "app-hosting signed-verification disable", func(*Console, []string) string { h.verifySignature = false; return "" })
	for prefix, enabled := range map[string]bool{"": true, "no ": false} {
		d.handleCommand(configMode, prefix+"feature app-hosting", func(*Console, []string) string { h.enabled = enabled; return "" })
	}
	d.handleCommand(execMode, "delete <file> no-prompt", d.deleteFile)
	d.handleCommand(execMode, "copy <source> <destination> vrf <name>", func(_ *Console, args []string) string {
		if problem := d.copyFile(args[0], args[1]); problem != "" {
			return problem
		}
		return "Copy complete."
	})
}
