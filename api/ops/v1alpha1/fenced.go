package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
)

// FinalizerOutcome keeps a deleted operation until what it began on the device has an outcome.
const FinalizerOutcome = "ops.cisco.vk/outcome"

// The phases that all operations share.
const (
	PhasePending   = "Pending"
	PhaseRunning   = "Running"
	PhaseSucceeded = "Succeeded"
	PhaseFailed    = "Failed"
	PhaseCancelled = "Cancelled"
)

// Why an operation waits, or is refused.
const (
	ReasonDeviceNotReady      = "DeviceNotReady"
	ReasonUnsavedConfig       = "UnsavedConfig"
	ReasonDowngradeNotAllowed = "DowngradeNotAllowed"
)

// Via is the protocol by which a device was asked.
type Via string

// The protocols.
const (
	ViaGNOI     Via = "gNOI"
	ViaRESTCONF Via = "RESTCONF"
	ViaCLI      Via = "CLI"
	ViaSCP      Via = "SCP"
	// ViaNone says that the device has no way to do what was asked.
	ViaNone Via = "None"
)

// FenceState is where an operation stands with its device's fence.
type FenceState string

// The states.
const (
	FenceWaiting FenceState = "Waiting"
	FenceHeld    FenceState = "Held"
	// FenceDisrupting is held, with the Node tainted and other writes waiting.
	FenceDisrupting FenceState = "Disrupting"
	// FenceQuarantining and FenceReleasing follow the outcome, until the fence shows it.
	FenceQuarantining FenceState = "Quarantining"
	FenceReleasing    FenceState = "Releasing"
	FenceQuarantined  FenceState = "Quarantined"
	FenceReleased     FenceState = "Released"
)

// Fenced is an operation that takes its device's fence.
// +kubebuilder:object:generate=false
type Fenced interface {
	metav1.Object
	runtime.Object
	CommonStatus() *v1alpha1.Status
	FencedStatus() *FencedStatus
	DeviceName() string
}

// FencedStatus is the part of the status that actions and upgrades share.
type FencedStatus struct {
	v1alpha1.Status `json:",inline"`

	// Step is the state of the operation's state machine.
	// +optional
	Step string `json:"step,omitempty"`
	// StepTime is when the step began.
	// +optional
	StepTime *metav1.Time `json:"stepTime,omitempty"`
	// StartTime is when the operation first got the fence.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// CompletionTime is set once the phase is final.
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// FailureReason repeats the Ready condition's reason for an operation that did not succeed.
	// +optional
	FailureReason string `json:"failureReason,omitempty"`

	// Via is the protocol of the latest call: gNOI, RESTCONF, CLI, SCP, or None if the device has no way.
	// +optional
	Via Via `json:"via,omitempty"`
	// Fence is Waiting, Held or Disrupting, and in the end Released or Quarantined.
	// +optional
	Fence FenceState `json:"fence,omitempty"`
	// QueueTime orders the operations that were created in the same second.
	// +optional
	QueueTime *metav1.MicroTime `json:"queueTime,omitempty"`

	// Calls lists the calls that cannot be repeated. Each is recorded before it is sent.
	// +optional
	// +listType=map
	// +listMapKey=name
	Calls []Call `json:"calls,omitempty"`

	// Maintenance is the manager's word that the Node is tainted.
	// +optional
	Maintenance *Maintenance `json:"maintenance,omitempty"`
	// Acknowledgement is the app-hosting worker's word that it is at rest.
	// +optional
	Acknowledgement *Acknowledgement `json:"acknowledgement,omitempty"`
}

// Finished reports whether the phase is final.
func (s *FencedStatus) Finished() bool { return s.CompletionTime != nil }

// Call returns the named call, or nil if it was never sent.
func (s *FencedStatus) Call(name string) *Call {
	for i := range s.Calls {
		if s.Calls[i].Name == name {
			return &s.Calls[i]
		}
	}
	return nil
}

// Reply is what a device made of a call.
type Reply string

// The replies.
const (
	ReplyNone     Reply = "None"
	ReplyAccepted Reply = "Accepted"
	// ReplyDeclined says that the device did nothing, because it lacks the feature or what was named.
	ReplyDeclined Reply = "Declined"
	ReplyFailed   Reply = "Failed"
)

// Call is a call that is sent at most once.
type Call struct {
	Name string `json:"name"`
	Via  Via    `json:"via"`
	// Time is when it was recorded, just before it was sent.
	Time metav1.Time `json:"time"`
	// Reply is None, Accepted, Declined or Failed. None and Accepted are settled by looking at the device.
	Reply Reply `json:"reply"`
	// +optional
	Message string `json:"message,omitempty"`
	// BootTime is the device's last boot before the call.
	// +optional
	BootTime *metav1.Time `json:"bootTime,omitempty"`
	// DeviceTime is the device's own clock before the call.
	// +optional
	DeviceTime *metav1.Time `json:"deviceTime,omitempty"`
}

// Maintenance says that the device is ready to be disrupted, as far as the manager is concerned.
type Maintenance struct {
	// Time is when the manager said so.
	Time metav1.Time `json:"time"`
	// AppWorker must acknowledge first. It is empty if no worker can change the device's apps.
	// +optional
	AppWorker string `json:"appWorker,omitempty"`
}

// Acknowledgement counts only while the process that gave it holds its worker's Lease.
type Acknowledgement struct {
	// Incarnation is the holder of the worker's Lease and the time at which it took it.
	Incarnation string      `json:"incarnation"`
	Time        metav1.Time `json:"time"`
	// Apps are those on the device, whoever owns them.
	// +optional
	// +listType=atomic
	Apps []AcknowledgedApp `json:"apps,omitempty"`
}

// AcknowledgedApp is an app as it was before the disruption.
type AcknowledgedApp struct {
	ID string `json:"id"`
	// State is the app's state on the device.
	State string `json:"state"`
	// Pod is namespace/name, and empty for an app that is not ours.
	// +optional
	Pod string `json:"pod,omitempty"`
}

// SHA256 is a digest as sha256sum prints it.
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:XValidation:rule="self.matches('^[0-9a-f]{64}$')",messageExpression="'a SHA-256 is 64 lower-case hex digits, as sha256sum prints it; ' + (self.matches('^[0-9a-fA-F]{64}$') ? 'write this one in lower case' : self.matches('^(?i)sha256[:=]') ? 'remove the prefix' : size(self) == 128 ? 'this is as long as a SHA-512' : size(self) == 32 ? 'this is as long as an MD5' : 'remove any file name, space or line break')"
type SHA256 string

// DevicePath is a file on a device, such as flash:/file.bin.
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:XValidation:rule="self.matches('^(flash|bootflash|harddisk|usbflash0|usbflash1):/?([A-Za-z0-9_+][-A-Za-z0-9_.+]*/)*[A-Za-z0-9_+][-A-Za-z0-9_.+]*$')",message="must be one file on flash, bootflash, harddisk, usbflash0 or usbflash1, such as flash:/file.bin, without spaces, wildcards or '..'"
type DevicePath string

// NameRef names an object in the same namespace.
type NameRef struct {
	// Name of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}
