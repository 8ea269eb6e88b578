package e2e

import "k8s.io/client-go/tools/clientcmd"

// user writes a kubeconfig for a user who has only the rights that the script binds.
func (s *script) user(args []string) error {
	args = s.parse(nil, args, 3, 3)
	config, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	current := config.Contexts[config.CurrentContext]
	config.AuthInfos[current.AuthInfo].Impersonate, current.Namespace = args[1], args[2]
	return clientcmd.WriteToFile(*config, s.MkAbs(args[0]))
}
