package cluster

import (
	"errors"
	"fmt"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// parseKubeconfig returns the current context's connection and namespace. Its
// errors quote nothing of the kubeconfig, which is a Secret.
func parseKubeconfig(text []byte) (*rest.Config, string, error) {
	kubeconfig, err := clientcmd.Load(text)
	if err != nil {
		return nil, "", errors.New("it is not a kubeconfig")
	}
	if clientcmdapi.MinifyConfig(kubeconfig) != nil {
		return nil, "", errors.New("its current-context must name a context whose cluster and user it defines")
	}
	if field := reachesOutside(kubeconfig); field != "" {
		return nil, "", fmt.Errorf("%s is refused, since it would use the controller's own files or programs; embed a token or a certificate", field)
	}
	client := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, kubeconfig.CurrentContext, &clientcmd.ConfigOverrides{}, nil)
	config, err := client.ClientConfig()
	if err != nil {
		return nil, "", errors.New("its current context is not valid; try it with kubectl")
	}
	namespace, _, err := client.Namespace()
	return config, namespace, err
}

// reachesOutside returns a field that names a file or a program, if there is one.
func reachesOutside(kubeconfig *clientcmdapi.Config) string {
	for _, cluster := range kubeconfig.Clusters {
		if cluster.CertificateAuthority != "" {
			return "certificate-authority"
		}
	}
	for _, user := range kubeconfig.AuthInfos {
		switch {
		case user.Exec != nil:
			return "exec"
		case user.AuthProvider != nil:
			return "auth-provider"
		case user.TokenFile != "":
			return "tokenFile"
		case user.ClientCertificate != "":
			return "client-certificate"
		case user.ClientKey != "":
			return "client-key"
		}
	}
	return ""
}
