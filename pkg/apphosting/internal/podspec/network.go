package podspec

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/netkubelet/netkubelet/api/v1alpha1"
	"github.com/netkubelet/netkubelet/pkg/device"
)

// The Pod annotations that choose among what the CiscoDevice offers.
const (
	AnnotationVLAN    = "cisco.vk/vlan"
	AnnotationAddress = "cisco.vk/address"
)

// podNetwork is deviceNetwork with the Pod's choice of VLAN. It also checks the Pod's choice of address.
func podNetwork(spec *v1alpha1.CiscoDeviceSpec, pod *corev1.Pod) (device.AppNetwork, error) {
	network, err := deviceNetwork(spec)
	if text := strings.TrimSpace(pod.Annotations[AnnotationVLAN]); text != "" && text != strconv.Itoa(network.VLAN) {
		index := slices.IndexFunc(spec.PodVLANs, func(offered v1alpha1.PodVLAN) bool { return strconv.Itoa(int(offered.VLAN)) == text })
		if index < 0 {
			return network, fmt.Errorf("annotation %s asks for VLAN %q, which the CiscoDevice's podVLANs do not offer", AnnotationVLAN, text)
		}
		// Unset, these two stay invalid, which means DHCP.
		subnet, _ := netip.ParsePrefix(spec.PodVLANs[index].CIDR)
		network.Gateway, _ = netip.ParseAddr(spec.PodVLANs[index].Gateway)
		network.VLAN, network.Address, err = int(spec.PodVLANs[index].VLAN), subnet.Masked(), nil
	}
	if text := pod.Annotations[AnnotationAddress]; text != "" && err == nil {
		wanted := FixedAddress(pod)
		if assigned, _ := Assign(network, wanted, nil); !wanted.IsValid() || assigned.Address.Addr() != wanted {
			err = fmt.Errorf("annotation %s asks for %q, which is not a host address of the podCIDR, or the VLAN's cidr, that the CiscoDevice offers", AnnotationAddress, text)
		}
	}
	return network, err
}

// FixedAddress is the address that a Pod asks for its first container, or an invalid one.
func FixedAddress(pod *corev1.Pod) netip.Addr {
	address, _ := netip.ParseAddr(strings.TrimSpace(pod.Annotations[AnnotationAddress]))
	return address
}

// deviceNetwork returns how a device attaches apps. For static addressing, Address is the whole subnet until Assign picks one.
func deviceNetwork(spec *v1alpha1.CiscoDeviceSpec) (device.AppNetwork, error) {
	if spec.NXOS != nil {
		return device.AppNetwork{Attachment: device.AttachManagement, GuestInterface: int(spec.NXOS.GuestInterface())}, nil
	}
	if spec.XE == nil || spec.XE.Networking == nil {
		return device.AppNetwork{}, errors.New("the CiscoDevice does not say how apps are attached, and the device activates none without an interface; set its spec.xe.networking")
	}
	var network device.AppNetwork
	var guest v1alpha1.GuestAttachment
	switch settings := spec.XE.Networking.Interface; {
	case settings.VirtualPortGroup != nil:
		guest = settings.VirtualPortGroup.GuestAttachment
		network = device.AppNetwork{Attachment: device.AttachPortGroup, PortGroup: cmp.Or(settings.VirtualPortGroup.Interface, "0")}
	case settings.Management != nil:
		guest = *settings.Management
		network = device.AppNetwork{Attachment: device.AttachManagement}
	case settings.AppGigabitEthernet != nil && settings.AppGigabitEthernet.VLANIf != nil:
		vlan := settings.AppGigabitEthernet.VLANIf
		guest = vlan.GuestAttachment
		network = device.AppNetwork{
			Attachment: device.AttachTrunk, VLAN: int(vlan.VLAN),
			MACForwarding: vlan.MACForwardingEnabled, Multicast: vlan.MulticastEnabled, Mirror: vlan.MirrorEnabled,
		}
	case settings.AppGigabitEthernet != nil:
		port := settings.AppGigabitEthernet
		guest = v1alpha1.GuestAttachment{DHCP: port.DHCP || spec.PodCIDR == "", GuestInterface: port.GuestInterface}
		network = device.AppNetwork{Attachment: device.AttachAccess}
	}
	network.GuestInterface = int(guest.GuestInterface)
	if guest.DHCP {
		return network, nil
	}
	subnet, subnetErr := netip.ParsePrefix(spec.PodCIDR)
	gateway, gatewayErr := netip.ParseAddr(spec.PodGateway)
	if subnetErr != nil || gatewayErr != nil {
		return network, errors.New("the CiscoDevice turns DHCP off and has no addresses to give; set its podCIDR and podGateway, or dhcp: true")
	}
	network.Address, network.Gateway = subnet.Masked(), gateway
	return network, nil
}

// Assign picks an app's static address: preferred if it is usable, else the lowest that is free.
func Assign(network device.AppNetwork, preferred netip.Addr, taken map[netip.Addr]bool) (device.AppNetwork, error) {
	subnet := network.Address
	if !subnet.IsValid() {
		return network, nil
	}
	// The last test rules out the broadcast address.
	usable := func(address netip.Addr) bool {
		return subnet.Contains(address) && address != subnet.Addr() && address != network.Gateway && !taken[address] && subnet.Contains(address.Next())
	}
	address := preferred
	if !usable(address) {
		for address = subnet.Addr(); !usable(address); address = address.Next() {
			if !subnet.Contains(address) {
				return network, fmt.Errorf("every address of the CiscoDevice's podCIDR %s is in use; widen it or remove a Pod", subnet)
			}
		}
	}
	network.Address = netip.PrefixFrom(address, subnet.Bits())
	return network, nil
}
