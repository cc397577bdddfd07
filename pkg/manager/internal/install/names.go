package install

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/internal/boundary"
)

// The prefixes that admission reserves for workloads.
const (
	AppWorkerPrefix     = "netkubelet-app-"
	NetworkWorkerPrefix = "netkubelet-net-"
	AdapterPrefix       = "netkubelet-ctl-"
)

// Longer names would be cut short in their Pods' names, from which admission recovers them.
const (
	maxWorkloadName = 45
	hashLength      = 10
)

// EventSource is the manager's name in events.
const EventSource = "netkubelet-manager"

// Planes lists both planes.
var Planes = []v1alpha1.Plane{v1alpha1.PlaneAppHosting, v1alpha1.PlaneNetwork}

// WorkloadName joins a reserved prefix, as much of a readable name as fits, and a hash of the name and its scope.
func WorkloadName(prefix, name string, scope ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(append(scope, name), "/")))
	readable := strings.ReplaceAll(name, ".", "-")
	readable = readable[:min(len(readable), maxWorkloadName-len(prefix)-1-hashLength)]
	return prefix + strings.TrimRight(readable, "-") + "-" + hex.EncodeToString(sum[:])[:hashLength]
}

// WorkerName names the worker that the device's spec asks for. It is empty if the plane has nothing to do for the device.
func WorkerName(device *v1alpha1.CiscoDevice, plane v1alpha1.Plane) string {
	switch settings := device.Spec.Worker; {
	case plane == v1alpha1.PlaneAppHosting && !device.Spec.HostsApps():
		return ""
	case settings != nil && settings.Pool != "":
		return PoolWorker(device.Namespace, settings.Pool, plane)
	}
	return WorkloadName(prefixOf(plane), device.Name, device.Namespace, "device")
}

// PoolWorker names a pool's worker.
func PoolWorker(namespace, pool string, plane v1alpha1.Plane) string {
	return WorkloadName(prefixOf(plane), pool, namespace, "pool")
}

func prefixOf(plane v1alpha1.Plane) string {
	if plane == v1alpha1.PlaneAppHosting {
		return AppWorkerPrefix
	}
	return NetworkWorkerPrefix
}

// PlaneOf returns the plane of a worker's name, or nothing for any other name.
func PlaneOf(workload string) v1alpha1.Plane {
	switch {
	case strings.HasPrefix(workload, AppWorkerPrefix):
		return v1alpha1.PlaneAppHosting
	case strings.HasPrefix(workload, NetworkWorkerPrefix):
		return v1alpha1.PlaneNetwork
	}
	return ""
}

// Role returns the name of one of the chart's ClusterRoles, such as "device-read".
func (s *Settings) Role(suffix string) string { return s.Release + "-" + suffix }

// Profile returns the name of the ClusterRole for a plane in a mode.
func (s *Settings) Profile(plane v1alpha1.Plane, mode v1alpha1.AccessMode) string {
	return s.Boundary().Profile(plane, mode)
}

// Boundary returns what the checks of admission and RBAC need to know.
func (s *Settings) Boundary() boundary.Installation {
	return boundary.Installation{
		Release: s.Release, Policies: s.Policies, LeaseNamespace: s.LeaseNamespace,
		AppAccount: s.AppHosting.Name, NetworkAccount: s.NetworkManagement.Name,
	}
}

// LeaseNamespaceOf returns where the fence and ownership Leases of a namespace's devices live.
func (s *Settings) LeaseNamespaceOf(deviceNamespace string) string {
	return cmp.Or(s.LeaseNamespace, deviceNamespace)
}
