package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

func init() { register(&IOSXESoftwareUpgrade{}, &IOSXESoftwareUpgradeList{}) }

// KindUpgrade is the kind's name.
const KindUpgrade = "IOSXESoftwareUpgrade"

// The phases of an upgrade under way, beyond Pending.
const (
	UpgradeResolving            = "Resolving"
	UpgradeStaging              = "Staging"
	UpgradeTransferring         = "Transferring"
	UpgradeTransferInterrupted  = "TransferInterrupted"
	UpgradeValidating           = "Validating"
	UpgradeAwaitingWindow       = "AwaitingWindow"
	UpgradeActivating           = "Activating"
	UpgradeAwaitingReachability = "AwaitingReachability"
	UpgradeVerifying            = "Verifying"
	UpgradeRollingBack          = "RollingBack"
)

// The final phases of an upgrade, beyond Succeeded, Failed and Cancelled.
const (
	UpgradePrepared         = "Prepared"
	UpgradePreflightFailed  = "PreflightFailed"
	UpgradeValidationFailed = "ValidationFailed"
	UpgradeRolledBack       = "RolledBack"
	UpgradeRebootTimeout    = "RebootTimeout"
)

// ReasonAlreadyAtTarget is the reason of an upgrade that Succeeded without touching the device.
const ReasonAlreadyAtTarget = "AlreadyAtTarget"

// The names of an upgrade's calls.
const (
	CallActivate = "Activate"
	CallRollBack = "RollBack"
)

// UpgradeStrategy says how far an upgrade goes.
// +kubebuilder:validation:MaxLength=16
// +kubebuilder:validation:XValidation:rule="self in ['Reload', 'PrepareOnly']",message="the strategies are Reload and PrepareOnly; ISSU is not supported, and devices reload despite NoReboot, so use PrepareOnly to stage an image"
type UpgradeStrategy string

// The strategies.
const (
	StrategyReload      UpgradeStrategy = "Reload"
	StrategyPrepareOnly UpgradeStrategy = "PrepareOnly"
)

// Version is a software version. It matches a device's if it equals it or its leading fields; leading zeros do not count.
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9]+([.][0-9]+[a-z]?)+$')",message="must be a version such as 17.18.3, 17.15.04c or 17.18.03.0.5496"
type Version string

// IOSXESoftwareUpgrade installs and activates an image on one device. Deleting it before the
// activation is sent cancels it; afterwards the deletion waits for the outcome.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=xeupgrade,categories=netkubelet
// +kubebuilder:selectablefield:JSONPath=`.status.maintenance.appWorker`
// +kubebuilder:printcolumn:name="Device",type=string,JSONPath=`.spec.deviceRef.name`
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.spec.targetVersion`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Sent%",type=integer,JSONPath=`.status.transferProgress.percent`
// +kubebuilder:printcolumn:name="Running",type=string,JSONPath=`.status.runningVersion`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type IOSXESoftwareUpgrade struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec cannot change: delete the upgrade and create another"
	Spec UpgradeSpec `json:"spec"`
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status UpgradeStatus `json:"status,omitzero"`
}

// IOSXESoftwareUpgradeList is a list of upgrades.
// +kubebuilder:object:root=true
type IOSXESoftwareUpgradeList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []IOSXESoftwareUpgrade `json:"items"`
}

// UpgradeSpec cannot change.
// +kubebuilder:validation:XValidation:rule="!has(self.resumePolicy) && !has(self.maxRetries)",message="resumePolicy and maxRetries are not supported: an interrupted transfer is tried again until installTimeoutSeconds has passed"
type UpgradeSpec struct {
	DeviceRef v1alpha1.DeviceRef `json:"deviceRef"`

	// TargetVersion is what the image must hold. A device that already runs it is left alone.
	TargetVersion Version     `json:"targetVersion"`
	ImageSource   ImageSource `json:"imageSource"`

	// Strategy Reload activates the image, which interrupts traffic. PrepareOnly stops once it is installed.
	// +optional
	// +kubebuilder:default=Reload
	Strategy UpgradeStrategy `json:"strategy,omitempty"`

	UpgradeOptions `json:",inline"`

	// NotAfter is a time past which nothing is begun, so that a cluster restored from Git does not
	// repeat the upgrade. An activation that was already sent is still verified and rolled back.
	// +optional
	NotAfter *metav1.Time `json:"notAfter,omitempty"`

	// ResumePolicy is refused.
	// +optional
	ResumePolicy string `json:"resumePolicy,omitempty"`
	// MaxRetries is refused.
	// +optional
	MaxRetries *int32 `json:"maxRetries,omitempty"`
}

// UpgradeOptions are the settings that a rollout passes on to its upgrades.
type UpgradeOptions struct {
	// RollbackOnFailure activates the previous version again if the wrong one boots.
	// +optional
	// +kubebuilder:default=true
	RollbackOnFailure *bool `json:"rollbackOnFailure,omitempty"`

	// AllowDowngrade permits a target that is older than the running version.
	// +optional
	AllowDowngrade bool `json:"allowDowngrade,omitempty"`

	// SaveConfig saves an unsaved running configuration before the activation, which it would otherwise block.
	// +optional
	SaveConfig bool `json:"saveConfig,omitempty"`
	// Force activates despite an unsaved running configuration, which is then lost.
	// +optional
	Force bool `json:"force,omitempty"`

	// MaintenanceWindow holds back the activation, but not the transfer. The activation starts
	// only if rebootTimeoutSeconds fits into what is left of the window.
	// +optional
	MaintenanceWindow *MaintenanceWindow `json:"maintenanceWindow,omitempty"`

	// InstallTimeoutSeconds bounds the transfer and the install together.
	// +optional
	// +kubebuilder:default=3600
	// +kubebuilder:validation:Minimum=60
	// +kubebuilder:validation:Maximum=86400
	InstallTimeoutSeconds int32 `json:"installTimeoutSeconds,omitempty"`

	// RebootTimeoutSeconds is how long the device may take to return. After that it is quarantined.
	// +optional
	// +kubebuilder:default=1800
	// +kubebuilder:validation:Minimum=60
	// +kubebuilder:validation:Maximum=86400
	RebootTimeoutSeconds int32 `json:"rebootTimeoutSeconds,omitempty"`
}

// ImageURL is where the network worker fetches an image.
// +kubebuilder:validation:MaxLength=2048
// +kubebuilder:validation:XValidation:rule="self.matches('^(https?|sftp)://[^/?#[:space:]]+/[^[:space:]]+$')",message="must be the https, http or sftp URL of a file; for tftp, ftp or scp, copy the image to the device and use deviceFile"
// +kubebuilder:validation:XValidation:rule="!self.matches('^[a-z]+://[^/]*@')",message="a login does not belong in the URL: put it in a Secret and set urlSecretRef"
type ImageURL string

// ImageSource is exactly one of url, deviceFile and preinstalled.
// +kubebuilder:validation:XValidation:rule="!has(self.localPath) && !has(self.localPathSHA256)",message="localPath is not supported: use deviceFile for a file on the device, or preinstalled"
// +kubebuilder:validation:XValidation:rule="!has(self.configMapRef)",message="configMapRef is not supported, since no image fits a ConfigMap: use url"
// +kubebuilder:validation:XValidation:rule="[has(self.url), has(self.deviceFile), has(self.preinstalled)].filter(set, set).size() == 1",message="set exactly one of url, deviceFile and preinstalled"
// +kubebuilder:validation:XValidation:rule="has(self.url) == has(self.sha256)",message="url and sha256 go together; deviceFile has its own sha256"
// +kubebuilder:validation:XValidation:rule="!has(self.urlSecretRef) || has(self.url) && !self.url.startsWith('http:')",message="urlSecretRef needs an https or sftp url"
// +kubebuilder:validation:XValidation:rule="has(self.urlSecretRef) || !has(self.url) || !self.url.startsWith('sftp:')",message="an sftp url needs urlSecretRef, for the login and the server's host key"
type ImageSource struct {
	// URL is streamed through the network worker to the device.
	// +optional
	URL ImageURL `json:"url,omitempty"`
	// SHA256 of the image at url. The device is told to install only if it matches.
	// +optional
	SHA256 SHA256 `json:"sha256,omitempty"`
	// URLSecretRef names a Secret from the CiscoDevice's allowedSecrets. Its keys allowedScheme,
	// allowedHost and allowedPort must match the url. It may hold username, password, privateKey,
	// passphrase, knownHosts and ca.crt.
	// +optional
	URLSecretRef *v1alpha1.SecretRef `json:"urlSecretRef,omitempty"`

	// DeviceFile is an image that is already on the device. It is read back to check its digest.
	// +optional
	DeviceFile *DeviceFile `json:"deviceFile,omitempty"`

	// Preinstalled activates a version that the device has already installed. Write it as {}.
	// +optional
	Preinstalled *Preinstalled `json:"preinstalled,omitempty"`

	// ConfigMapRef is refused. Use url.
	// +optional
	ConfigMapRef *NameRef `json:"configMapRef,omitempty"`
	// LocalPath is refused. Use deviceFile or preinstalled.
	// +optional
	LocalPath string `json:"localPath,omitempty"`
	// LocalPathSHA256 is refused. Use deviceFile.
	// +optional
	LocalPathSHA256 string `json:"localPathSHA256,omitempty"`
}

// Preinstalled has no settings.
type Preinstalled struct{}

// DeviceFile is an image on a device's own storage.
type DeviceFile struct {
	Path   DevicePath `json:"path"`
	SHA256 SHA256     `json:"sha256"`
}

// UpgradeStatus is written by the device's network worker.
type UpgradeStatus struct {
	FencedStatus `json:",inline"`

	// RunningVersion is what the device ran when it was last asked.
	// +optional
	RunningVersion string `json:"runningVersion,omitempty"`
	// PreviousVersion is what it ran before the activation, and what a rollback returns to.
	// +optional
	PreviousVersion string `json:"previousVersion,omitempty"`
	// InstalledVersion is the device's full name for the target.
	// +optional
	InstalledVersion string `json:"installedVersion,omitempty"`
	// VerifiedSHA256 is set once the whole image has been read and has matched.
	// +optional
	VerifiedSHA256 string `json:"verifiedSHA256,omitempty"`

	// WrongVersion says what booted, if that led to a rollback.
	// +optional
	WrongVersion string `json:"wrongVersion,omitempty"`

	// Members lists each member of a stack, or the one chassis. A member that did not return has no version.
	// +optional
	// +listType=atomic
	Members []Member `json:"members,omitempty"`

	// +optional
	TransferProgress *TransferProgress `json:"transferProgress,omitempty"`

	// NetworkBefore is read when the activation is first tried, and anew if the upgrade then waits for another window.
	// +optional
	NetworkBefore *NetworkState `json:"networkBefore,omitempty"`
	// NetworkAfter is read when the upgrade succeeds, and again for half an hour while it lacks something
	// of networkBefore. A new value of the annotation cisco.vk/resync has it read once more.
	// +optional
	NetworkAfter *NetworkState `json:"networkAfter,omitempty"`
}

// Member is one chassis.
type Member struct {
	Name string `json:"name"`
	// Version is the one that it runs.
	// +optional
	Version string `json:"version,omitempty"`
}

// TransferProgress counts the bytes of the image that have been read.
type TransferProgress struct {
	Bytes int64 `json:"bytes"`
	// TotalBytes is unset if the server does not say.
	// +optional
	TotalBytes int64 `json:"totalBytes,omitempty"`
	// Percent is of totalBytes.
	Percent int32 `json:"percent"`
}

// CommonStatus returns the part of the status that every kind has.
func (u *IOSXESoftwareUpgrade) CommonStatus() *v1alpha1.Status { return &u.Status.Status }

// FencedStatus returns the part of the status that actions and upgrades share.
func (u *IOSXESoftwareUpgrade) FencedStatus() *FencedStatus { return &u.Status.FencedStatus }

// DeviceName names the CiscoDevice.
func (u *IOSXESoftwareUpgrade) DeviceName() string { return u.Spec.DeviceRef.Name }
