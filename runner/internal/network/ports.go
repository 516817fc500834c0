package network

import "slices"

// LoopbackPorts returns the ports of its loopback that a child may connect to: those
// that the runner has put there, its proxy among them, and those of Named hosts.
func (a Access) LoopbackPorts() []int {
	ports := a.Network.heldPorts()
	for _, host := range a.Named {
		if host.IsLoopback() {
			ports = append(ports, host.Ports()...)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

func (n *Network) heldPorts() []int {
	n.mu.Lock()
	defer n.mu.Unlock()
	var ports []int
	for port, holders := range n.ports {
		if holders > 0 {
			ports = append(ports, port)
		}
	}
	return ports
}
