package rig

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
)

var uiAddress = regexp.MustCompile(`(http://\S+)/\n`)

// StartUI runs "zonesmith ui" on a free port, and returns the URL that it prints, without the final
// slash. It asks the given name server for live answers.
func (b Binary) StartUI(ctx context.Context, kubeconfig string, listen Addresses, flags ...string) (_ *Process, url string, _ error) {
	var out logBuffer
	cmd := exec.Command(string(b), append([]string{"ui", "--address=127.0.0.1:0", "--server=" + listen.DNS.String()}, flags...)...)
	cmd.Stdout = &out
	p, err := launch(cmd, Addresses{}, "KUBECONFIG="+kubeconfig)
	if err != nil {
		return nil, "", err
	}
	err = Eventually(ctx, func() error {
		match := uiAddress.FindStringSubmatch(out.String())
		if match == nil {
			return fmt.Errorf("zonesmith ui has printed no address: %s", p.Log())
		}
		url = match[1]
		return nil
	})
	if err != nil {
		return nil, "", errors.Join(err, p.Kill())
	}
	return p, url, nil
}
