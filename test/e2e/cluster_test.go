package e2e

// switchCluster makes another cluster the one that commands act on. The first to be
// named is the one that the script began with.
func (s *script) switchCluster(args []string) error {
	name := s.parse(nil, args, 1, 1)[0]
	switch {
	case s.clusters == nil:
		s.clusters = map[string]*cluster{name: s.cluster}
	case s.clusters[name] == nil:
		s.clusters[name] = s.pool.borrow(s.t)
		// Its Zonesmith must stop before it is wiped.
		s.t.Cleanup(func() {
			s.finishReplicas()
			clear(s.replicas)
		})
	}
	s.cluster = s.clusters[name]
	s.Setenv("KUBECONFIG", s.cluster.Kubeconfig)
	return nil
}
