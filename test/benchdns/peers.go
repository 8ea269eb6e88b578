package main

import "os"

// program says how to start a server.
type program struct {
	// install says how to get it.
	install string
	// command and config are templates that see a placement.
	command []string
	config  string
}

// placement is where and how one server runs.
type placement struct {
	Dir, Config, Zone string
	Port              uint16
	Workers, Names    int
}

// programs gives each peer the settings that its makers advise for speed: minimal
// replies, a socket for each worker, no rate limit and no query log. None of them
// starts a conversation.
func programs() map[string]program {
	self, _ := os.Executable() // Starting it says what is wrong.
	return map[string]program{
		"Zonesmith": {command: []string{self, "-serve", "127.0.0.1:{{.Port}}", "-names", "{{.Names}}"}},
		"BIND":      {"apt install bind9", []string{"named", "-g", "-4", "-n", "{{.Workers}}", "-c", "{{.Config}}"}, bindConfig},
		"Knot":      {"apt install knot", []string{"knotd", "--config", "{{.Config}}"}, knotConfig},
		"NSD":       {"apt install nsd", []string{"nsd", "-d", "-c", "{{.Config}}"}, nsdConfig},
	}
}

const bindConfig = `
options {
	directory "{{.Dir}}";
	pid-file none;
	session-keyfile none;
	listen-on port {{.Port}} { 127.0.0.1; };
	listen-on-v6 { none; };
	recursion no;
	notify no;
	dnssec-validation no;
	querylog no;
	minimal-responses yes;
};
controls { };
zone "` + domain + `" { type primary; file "{{.Zone}}"; };
`

const knotConfig = `
server:
  rundir: "{{.Dir}}"
  listen: 127.0.0.1@{{.Port}}
  udp-workers: {{.Workers}}
  tcp-workers: 1
  background-workers: 1
log:
- target: stderr
  any: warning
database:
  storage: "{{.Dir}}"
zone:
- domain: ` + domain + `
  file: "{{.Zone}}"
  zonefile-sync: -1
  journal-content: none
`

const nsdConfig = `
server:
  ip-address: 127.0.0.1@{{.Port}}
  do-ip6: no
  server-count: {{.Workers}}
  reuseport: yes
  minimal-responses: yes
  rrl-ratelimit: 0
  rrl-whitelist-ratelimit: 0
  username: ""
  database: ""
  zonesdir: "{{.Dir}}"
  xfrdir: "{{.Dir}}"
  pidfile: "{{.Dir}}/nsd.pid"
  xfrdfile: "{{.Dir}}/xfrd.state"
  zonelistfile: "{{.Dir}}/zone.list"
remote-control:
  control-enable: no
zone:
  name: ` + domain + `
  zonefile: "{{.Zone}}"
`
