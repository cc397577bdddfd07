package device

import (
	"context"
	"io"
	"math"
	"net/netip"
)

// AppReader observes the apps of a device.
type AppReader interface {
	// Apps reads every installed app, whoever owns it, in one request.
	Apps(ctx context.Context) (AppInventory, error)
	// AppConfigs reads the configured apps by id. An app can be configured and not installed, or the reverse.
	AppConfigs(ctx context.Context) (map[string]AppRecord, error)
	// ARPTable is keyed by lower-case MAC address.
	ARPTable(ctx context.Context) (map[string]netip.Addr, error)
}

// AppHost changes the apps of a device. A nil error means that the device confirmed the step in so
// many words. InstallApp and AppUninstall complete later, which shows in Apps.
type AppHost interface {
	io.Closer
	AppReader
	FileReader
	FileWriter
	ConfigureApp(ctx context.Context, app AppConfig) error
	UnconfigureApp(ctx context.Context, id string) error
	InstallApp(ctx context.Context, id, path string) error
	MoveApp(ctx context.Context, id string, verb AppVerb) error
	// ProbeApps returns Busy while app hosting starts. The device then lists no apps, though it has them.
	// It changes nothing, but a device may count it as a write.
	ProbeApps(ctx context.Context) error
	// AllowUnsignedApps turns off signature checks for the whole device.
	AllowUnsignedApps(ctx context.Context) error
}

// FileUploader is an AppHost that can be sent files. An error of content is returned as it is.
type FileUploader interface {
	Upload(ctx context.Context, path string, content io.Reader, size int64) error
}

// DataRemover is an AppHost that can delete a directory of the storage that it shares with apps.
type DataRemover interface {
	RemoveData(ctx context.Context, directory string) error
}

// AppTraits say how a platform's app hosting differs.
type AppTraits struct {
	// IOxPackages says that a plain "docker save" archive will not do.
	IOxPackages bool
	// SharedStorage says that AppMounts work.
	SharedStorage bool
}

// AppMount puts a directory of the device's shared storage, which outlives the app, at Path.
type AppMount struct {
	Source, Path string
	ReadOnly     bool
}

// AppDNS is an app's name resolution.
type AppDNS struct {
	Nameserver        netip.Addr
	Searches, Options []string
	// Hosts are as "name:address".
	Hosts []string
}

// AppState is where an app is in its life cycle. A device can report states beyond those named here.
type AppState string

const (
	AppAbsent     AppState = ""
	AppInstalling AppState = "INSTALLING"
	AppDeployed   AppState = "DEPLOYED"
	AppActivated  AppState = "ACTIVATED"
	AppRunning    AppState = "RUNNING"
	AppStopped    AppState = "STOPPED"
)

// AppStates lists the states named here.
var AppStates = []AppState{AppAbsent, AppInstalling, AppDeployed, AppActivated, AppRunning, AppStopped}

// AppVerb moves an installed app to another state.
type AppVerb string

const (
	AppActivate   AppVerb = "activate"
	AppStart      AppVerb = "start"
	AppStop       AppVerb = "stop"
	AppDeactivate AppVerb = "deactivate"
	AppUninstall  AppVerb = "uninstall"
)

// Plausible returns an amount of units, megabytes or kilobytes that a device gave, or zero for one that no device has.
// Such amounts can be multiplied and summed without overflow, and a Node's status takes them.
func Plausible(amount int64) int64 {
	if amount < 0 || amount > math.MaxInt32 {
		return 0
	}
	return amount
}

// AppResources is an amount of what a device shares among its apps.
type AppResources struct {
	CPUUnits, MemoryMB, DiskMB int64
}

// Plus returns the sum.
func (r AppResources) Plus(o AppResources) AppResources {
	return AppResources{r.CPUUnits + o.CPUUnits, r.MemoryMB + o.MemoryMB, r.DiskMB + o.DiskMB}
}

// Minus returns what is left of r, never less than nothing.
func (r AppResources) Minus(o AppResources) AppResources {
	return AppResources{max(r.CPUUnits-o.CPUUnits, 0), max(r.MemoryMB-o.MemoryMB, 0), max(r.DiskMB-o.DiskMB, 0)}
}

// AppInventory is one look at a device's app hosting.
type AppInventory struct {
	// Enabled is false while app hosting is switched off.
	Enabled bool
	// Quota is what all apps may reserve together. It may be zero while app hosting starts.
	Quota AppResources
	Apps  map[string]App
	// Failure is the device's latest notification, if it reports a failure.
	Failure AppFailure
}

// App is an installed app.
type App struct {
	State    AppState
	Reserved AppResources
	Usage    AppUsage
	MAC      string
	// Address is invalid while the device does not know it.
	Address netip.Addr
	// Package is the file that the app was installed from, in the device's own spelling. It may be empty.
	Package string
}

// AppFailure is a device's own account of what went wrong with an app.
type AppFailure struct {
	ID, Message string
	// Stamp tells one notification from the next.
	Stamp string
}

// AppRecord is what the configuration of an app says about it.
type AppRecord struct {
	Labels  map[string]string
	Address netip.Addr
}

// AppConfig is an app as it should be configured.
type AppConfig struct {
	ID        string
	Hostname  string
	Labels    map[string]string
	Env       []EnvVar
	Resources AppResources
	Network   AppNetwork
	DNS       AppDNS
	Mounts    []AppMount
}

// EnvVar is an environment variable. Its value may be a secret.
type EnvVar struct {
	Name, Value string
}

// AppAttachment is how an app reaches the network.
type AppAttachment string

const (
	AttachPortGroup  AppAttachment = "VirtualPortGroup"
	AttachManagement AppAttachment = "Management"
	AttachAccess     AppAttachment = "Access"
	AttachTrunk      AppAttachment = "Trunk"
)

// AppNetwork is an app's one interface.
type AppNetwork struct {
	Attachment AppAttachment
	// GuestInterface is N in the app's ethN.
	GuestInterface                   int
	PortGroup                        string
	VLAN                             int
	MACForwarding, Multicast, Mirror bool
	// Address is invalid for DHCP.
	Address netip.Prefix
	Gateway netip.Addr
}
