package cluster

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zonesmith/zonesmith/internal/testkit/subprocess"
)

var guestDir = flag.String("guest", "", "folder that ./prepare has filled, with the image in dist")

const (
	hostAddress, guestAddress = "192.0.2.1", "192.0.2.2"
	// patience allows for a guest whose processor is emulated.
	patience = 4 * time.Minute
)

// cluster is a control plane and its one Node.
type cluster struct {
	t   *testing.T
	dir string
}

func newCluster(t *testing.T) *cluster {
	if *guestDir == "" {
		t.Skip("it is for make test-cluster")
	}
	if interfaces, err := net.Interfaces(); err != nil || len(interfaces) == 0 || interfaces[0].Flags&net.FlagUp != 0 {
		t.Fatalf("the test needs a new network namespace, which make test-cluster gives it (error: %v)", err)
	}
	c := &cluster{t, t.TempDir()}
	t.Setenv("KUBECONFIG", c.path("kubeconfig"))
	for _, command := range []string{
		"link set lo up", "tuntap add tap0 mode tap", "address add " + hostAddress + "/24 dev tap0", "link set tap0 up",
		"route add 203.0.113.0/24 via " + guestAddress, "route add 198.51.100.0/24 via " + guestAddress,
	} {
		c.run("ip", strings.Fields(command)...)
	}
	return c
}

func (c *cluster) path(name string) string { return filepath.Join(c.dir, name) }

func (c *cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) write(name, text string) { c.check(os.WriteFile(c.path(name), []byte(text), 0o600)) }

func (c *cluster) try(program string, args ...string) (string, error) {
	out, err := exec.Command(program, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out)), err
}

func (c *cluster) run(program string, args ...string) string {
	c.t.Helper()
	out, err := c.try(program, args...)
	c.check(err)
	return out
}

// await waits until a check passes.
func (c *cluster) await(what string, check func() error) {
	c.t.Helper()
	start := time.Now()
	var last error
	if wait.PollUntilContextTimeout(c.t.Context(), time.Second, patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}) != nil {
		c.t.Fatalf("waited in vain for %s: %v", what, last)
	}
	c.t.Logf("waited %s for %s", time.Since(start).Round(time.Second), what)
}

// start runs a server until the test ends. Its log stays in the guest's folder.
func (c *cluster) start(program string, args ...string) {
	p, err := subprocess.Start(exec.Command(program, args...), filepath.Join(*guestDir, program+".log"))
	c.check(err)
	c.t.Cleanup(p.Kill)
}

// expose lets the guest reach a server on loopback, and returns the port of hostAddress for that.
func (c *cluster) expose(server string) string {
	target, err := url.Parse(server)
	c.check(err)
	listener, err := net.Listen("tcp", hostAddress+":0")
	c.check(err)
	proxy := &http.Server{Handler: httputil.NewSingleHostReverseProxy(target), ReadHeaderTimeout: time.Minute}
	go func() { _ = proxy.Serve(listener) }() // It ends with the error that Close gives it.
	c.t.Cleanup(func() { c.check(proxy.Close()) })
	return strings.TrimPrefix(listener.Addr().String(), hostAddress+":")
}

func (c *cluster) startControlPlane() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	c.check(err)
	der, err := x509.MarshalECPrivateKey(key)
	c.check(err)
	c.write("accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
	token := rand.Text()
	c.write("tokens", token+",admin,admin,system:masters\n")
	c.write("kubeconfig", fmt.Sprintf(`
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test, namespace: zonesmith-system}}]
clusters: [{name: test, cluster: {server: "https://%s:6443", insecure-skip-tls-verify: true}}]
users: [{name: test, user: {token: %s}}]`, hostAddress, token))

	c.start("etcd", "--data-dir="+c.path("etcd"))
	c.start("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--advertise-address="+hostAddress, "--cert-dir="+c.dir,
		"--service-cluster-ip-range=203.0.113.0/24", "--token-auth-file="+c.path("tokens"), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file="+c.path("accounts.key"),
		"--service-account-signing-key-file="+c.path("accounts.key"), "--kubelet-preferred-address-types=InternalIP")
	c.await("the API server", func() error {
		_, err := c.try("kubectl", "get", "--raw=/readyz")
		return err
	})
	alone := []string{"--kubeconfig=" + c.path("kubeconfig"), "--leader-elect=false", "--secure-port=0"}
	c.start("kube-scheduler", alone...)
	c.start("kube-controller-manager", append(alone, "--root-ca-file="+c.path("apiserver.crt"), "--node-monitor-grace-period=5m")...)
}

// boot starts the Node, and returns the name of the image that it has.
func (c *cluster) boot(providerID string) (image string) {
	archives, err := filepath.Glob(filepath.Join(*guestDir, "dist", "*_image_amd64.tar"))
	if len(archives) != 1 {
		c.t.Fatalf("the guest's folder has the images %v (error: %v)", archives, err)
	}
	root := c.path("root")
	c.run("cp", "-a", filepath.Join(*guestDir, "root"), root)
	c.run("cp", "-R", "guest/.", root)
	c.run("cp", archives[0], filepath.Join(root, "images"))
	c.run("cp", c.path("kubeconfig"), filepath.Join(root, "etc"))
	c.write("root/etc/provider-id", providerID)
	c.run("mke2fs", "-q", "-t", "ext4", "-d", root, c.path("disk"), "4G")
	c.start("qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-smp", "2", "-m", "2G", "-nographic", "-no-reboot", "-monitor", "none",
		"-kernel", filepath.Join(*guestDir, "kernel"), "-append", "root=/dev/nvme0n1 rw rootwait init=/init console=ttyS0 quiet mitigations=off panic=-1",
		"-drive", "file="+c.path("disk")+",if=none,id=disk,format=raw,cache=unsafe", "-device", "nvme,drive=disk,serial=disk",
		"-netdev", "tap,id=net,ifname=tap0,script=no,downscript=no", "-device", "virtio-net-pci,netdev=net,romfile=")
	return "localhost/zonesmith:" + strings.TrimSuffix(strings.TrimPrefix(filepath.Base(archives[0]), "zonesmith_"), "_image_amd64.tar")
}
