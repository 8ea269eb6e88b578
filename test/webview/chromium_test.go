package webview

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/zonesmith/zonesmith/internal/testkit/needs"
	"github.com/zonesmith/zonesmith/internal/testkit/subprocess"
	"github.com/zonesmith/zonesmith/test/rig"
)

// chromium is one tab, driven by the DevTools protocol over a pipe. The tests need a handful of
// its methods, for which a generated client would take longer to compile than they take to run.
type chromium struct {
	commands, replies *os.File
	reader            *bufio.Reader
	session           string
	lastID            int
	// complaints are the script errors, and the violations of the content security policy.
	complaints []string
}

func startChromium(t *testing.T) *chromium {
	program, dir := needs.Program(t, "chromium", "apt install chromium"), t.TempDir()
	// The profile is not in dir, because Chromium's helpers may write to it a moment after it has ended.
	profile, err := os.MkdirTemp("", "chromium-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) })
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		// Its sandbox does not work for root, or in most containers.
		"--no-sandbox", "--no-zygote", "--disable-gpu", "--disable-dev-shm-usage", "--disable-breakpad", "--no-first-run", "--hide-scrollbars",
		// Nothing leaves loopback.
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-extensions", "--disable-default-apps", "--no-pings",
		"--disable-features=MediaRouter,OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,DnsOverHttps",
		"about:blank")
	cmd.Env = []string{"HOME=" + profile, "TMPDIR=" + profile, "PATH=" + os.Getenv("PATH")}
	theirCommands, commands, err := os.Pipe()
	must(t, err)
	replies, theirReplies, err := os.Pipe()
	must(t, err)
	cmd.ExtraFiles = []*os.File{theirCommands, theirReplies}
	process, err := subprocess.Start(cmd, filepath.Join(dir, "log"))
	must(t, errors.Join(err, theirCommands.Close(), theirReplies.Close()))
	t.Cleanup(func() {
		_ = commands.Close() // That asks it to end.
		select {
		case <-process.Exited():
		case <-time.After(rig.Patience):
			process.Kill()
		}
		_ = replies.Close()
	})

	c := &chromium{commands: commands, replies: replies, reader: bufio.NewReader(replies)}
	var target struct{ TargetID, SessionID string }
	must(t, c.call("Target.createTarget", `{"url": "about:blank"}`, &target))
	must(t, c.call("Browser.grantPermissions", `{"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}`, nil))
	must(t, c.call("Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, target.TargetID), &target))
	c.session = target.SessionID
	must(t, errors.Join(c.call("Runtime.enable", `{}`, nil), c.call("Log.enable", `{}`, nil), c.call("Emulation.setFocusEmulationEnabled", `{"enabled": true}`, nil)))
	return c
}

// call sends a command, whose parameters are JSON, and decodes its reply into a result, unless that is nil.
func (c *chromium) call(method, params string, result any) error {
	c.lastID++
	command, err := json.Marshal(struct {
		ID      int             `json:"id"`
		Session string          `json:"sessionId,omitempty"`
		Method  string          `json:"method"`
		Params  json.RawMessage `json:"params"`
	}{c.lastID, c.session, method, json.RawMessage(params)})
	if err == nil {
		_, err = c.commands.Write(append(command, 0))
	}
	// The first command waits for Chromium to start.
	if err = errors.Join(err, c.replies.SetReadDeadline(time.Now().Add(4*rig.Patience))); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	for {
		data, err := c.reader.ReadBytes(0)
		if err != nil {
			return fmt.Errorf("%s: %w", method, err)
		}
		var message struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
			Params        struct{ Entry struct{ Source string } }
		}
		switch err := json.Unmarshal(data[:len(data)-1], &message); {
		case err != nil:
			return err
		case message.Method == "Runtime.exceptionThrown", message.Params.Entry.Source == "security":
			c.complaints = append(c.complaints, string(data))
		case message.ID != c.lastID:
		case message.Error != nil:
			return fmt.Errorf("%s: %s", method, message.Error)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(message.Result, result)
		}
	}
}

// evaluate returns the value of a JavaScript expression as text.
func (c *chromium) evaluate(expression string) (string, error) {
	var reply struct {
		Result           struct{ Value, Description string }
		ExceptionDetails json.RawMessage
	}
	params := fmt.Sprintf(`{"expression": %s, "awaitPromise": true}`, quote("(async () => String(await ("+expression+")))()"))
	if err := c.call("Runtime.evaluate", params, &reply); err != nil {
		return "", err
	}
	if reply.ExceptionDetails != nil {
		return "", errors.New(reply.Result.Description)
	}
	return reply.Result.Value, nil
}

// quote returns a text as JSON and JavaScript spell it.
func quote(text string) []byte {
	data, _ := json.Marshal(text) // Every string can be encoded.
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
