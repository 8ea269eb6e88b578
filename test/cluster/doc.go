// Package cluster runs the chart and the real image on a real kubelet. Use "make test-cluster".
//
// A kubelet changes kernel settings for its whole machine, so it runs in a qemu guest. The control
// plane and the stand-ins run beside the test, in a network namespace that has nothing but the
// guest's tap device:
//
//	192.0.2.1        the test
//	192.0.2.2        the guest
//	198.51.100.0/24  its Pods
//	203.0.113.0/24   its Services
package cluster
