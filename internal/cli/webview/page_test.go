package webview

import "testing"

func TestOnlyAMessagesOwnBackquotesMarkCode(t *testing.T) {
	for message, want := range map[string]string{
		"run `zonesmith adopt`, or `echo \"a\"`": "run [zonesmith adopt], or [echo \"a\"]",
		"hostname \"a`b\" contains '`'":          "hostname \"a`b\" contains '`'",
		"ttl \"\\\" `run this`\"; see `status`":  "ttl \"\\\" `run this`\"; see [status]",
		"one ` alone":                            "one ` alone",
	} {
		var got string
		for _, s := range prose(message) {
			if s.Code {
				s.Text = "[" + s.Text + "]"
			}
			got += s.Text
		}
		if got != want {
			t.Errorf("%s is shown as %s, want %s", message, got, want)
		}
	}
}
