// Package e2e tests the real zonesmith binary against a real API server. Each
// file in testdata is a script: see [github.com/rogpeppe/go-internal/testscript]
// for the language. To run one:
//
//	go test ./test/e2e -run TestScripts/scenario
//
// A script has a cluster to itself, with the CRDs and the system namespace in
// place. $KUBECONFIG leads there, $DNS, $HEALTH and $METRICS are the addresses
// that "start" listens on, and "exec zonesmith" runs the binary.
// ${GATEWAY_CRD}_httproutes.yaml and the like are the Gateway API's own CRDs, and
// $ISTIO_CRDS is the file with Istio's.
//
// OBJECT is kind/namespace/name, or kind/name for a cluster-scoped kind; the
// kind is singular or plural, with its group if need be (events.events.k8s.io).
//
// # Changing things
//
// With "!", these expect the API server to refuse, and put its words in stderr.
//
//	apply FILE...                     server-side apply; ${VAR} in a file is expanded
//	delete [-wait=false] OBJECT...    waits until they are gone
//	patch [-status] OBJECT PATCH      a merge patch, in JSON or YAML
//	annotate OBJECT KEY=VALUE|KEY-... a VALUE in double quotes may hold \n and the like
//	label OBJECT KEY=VALUE|KEY-...
//	address NAMESPACE/NAME [IP|HOST...]
//	    sets a Service's load balancer status, or clears it
//	service [-copies=N] NAMESPACE/NAME [IP|HOST...] [KEY=VALUE...]
//	    creates a LoadBalancer Service with those addresses and annotations, and
//	    its namespace if need be. Copies are made all at once: NAME-1 to NAME-N,
//	    each with the IP after the last one's.
//	pod NAMESPACE/NAME IP [unready]   does a kubelet's work: the Pod runs, and is ready
//	accept ROUTE [GATEWAY...]
//	    does a Gateway controller's work: these parents, and no others, have accepted
//	    the route. GATEWAY is a parentRef in YAML, as in '{name: gw, sectionName: web}'.
//
// To run a command as someone else:
//
//	user FILE USER NAMESPACE          writes a kubeconfig for that user and namespace
//
// To run one that does not end:
//
//	follow ARG...                     starts zonesmith in the background, until the script ends
//	printed REGEXP                    waits until its output matches, and puts that in stdout
//
// # Running Zonesmith
//
//	start [as=REPLICA] [FLAG...]      "zonesmith run"; waits for /readyz
//	! start [as=REPLICA] [FLAG...]    expects exit status 1 and one line, for stderr
//	shutdown [as=REPLICA]             SIGTERM; expects status 0; the log is in stderr
//	drain [as=REPLICA]                SIGTERM; waits for the end of its term, and not for its exit
//	crash [as=REPLICA]                kill -9
//	logged [as=REPLICA] REGEXP        waits until the log of this run matches
//
// A replica named b has $DNS_b and so on. Addresses last across restarts. A
// script fails if Zonesmith exits by itself, and a failure shows the logs.
//
// Both programs run as the chart's service account and with its arguments, taken from
// the manifests that "make generate" renders. A script fails if RBAC refuses them
// anything. Only the addresses differ, and, to save time, "start" neither drains nor
// takes the lease unless it is given the flag.
//
// # The chart
//
// $ROOT is the checkout. After an install, "start" goes by the cluster's Deployment.
//
//	bare newest|oldest                moves to an empty cluster of that Kubernetes version
//	[!] helm ARG...                   Helm 4, or 3 with $HELM set to 3, in the system namespace
//	[!] admitted DEPLOYMENT           the API server would take its Pod
//	[!] can USER VERB,... RESOURCE[.GROUP][/SUBRESOURCE] [NAMESPACE]
//	health OBJECT Healthy|Progressing|Degraded
//	    waits until the checks in examples/gitops both say so
//
// # The manual's guides
//
// The scripts guide-*.txtar set the scene for a page, and run the page's own commands.
// They are skipped without kubectl and dig.
//
//	guide PAGE [SHOWN ACTUAL]...
//	    opens a page below docs/, with each text SHOWN replaced by its ACTUAL. A yaml
//	    block whose first line is "# FILE.yaml" is written to that file.
//	steps NAME...
//	    runs the commands of the blocks that open with "```console NAME" in bash, where
//	    dig asks $SERVER or else $DNS. Each must succeed, and print what the block shows,
//	    apart from times, ages and padding; a line "..." stands for any lines. A command
//	    that only reads is repeated until it does. Every named block must be run.
//
// After a change of wording, this puts the new output in the pages:
//
//	go test ./test/e2e -run TestScripts/guide- -update
//
// # Several clusters
//
//	cluster NAME
//	    the commands that follow, and $KUBECONFIG, go to this cluster. The first name
//	    is for the one that the script began with, and each new one gets another.
//
// # Health and failover
//
//	endpoint ready|unready NAMESPACE/SERVICE...
//	    gives each Service one endpoint in that state
//	target IP STATUS                  an HTTP server there, at $PORT, answers web.example.com/healthz so
//	split NAME TYPE ANSWER=PERCENT... waits until the answers are split so
//	link VARIABLE up|down|read-only   a way to the DNS server, whose address is in that variable
//
// # Metrics and logs
//
//	metric [as=REPLICA] REGEXP        waits until a whole line of /metrics matches; with "!", none
//	monitored [as=REPLICA]
//	    a scrape has just the declared metrics, and all that the alerts and the dashboard use
//	silent [as=REPLICA] ZONE          nothing is logged while the zone is read three more times
//
// # Nodes in a cloud
//
//	nodes FILE [FLAG...]              runs zonesmith-nodes as the replica "nodes"
//	ec2 ACTION [KEY=VALUE...]
//	    calls moto, at $EC2, in us-west-2; the script is skipped without it. The IDs
//	    in the response become $vpcId, $subnetId, $instanceId and $volumeId.
//	preview FILE                      runs zonesmith-nodes --preview; its output is in stdout
//	[!] described ec2|elb REGEXP ACTION [KEY=VALUE...]
//	    waits until moto's response matches, or does not. It may set $TargetGroupArn too
//
// # A real DNS server
//
// A ZONE is the name of a file with its records, such as example.com. The script
// is skipped if the server is not installed.
//
//	dnsserver start bind|knot|powerdns|kerberos ZONE...
//	    $SERVER is its address, and $TSIG the secret of its key "zonesmith".
//	    PowerDNS has its HTTP API at $API, with $TSIG as the key.
//	    "kerberos" is BIND with GSS-TSIG, and MIT's KDC at $KDC
//	dnsserver stop
//	dnsserver restart [-new-key] [-refuse-transfers]
//	dnsserver edit ZONE LINE...       someone else's update: "add www 300 A 192.0.2.1"
//	dnsserver holds ZONE FILE         waits until FILE lists just what the zone holds
//
// # Programs that work with our name server
//
// The zone is example.com. An ADDRESS has a port, and a KEY is NAME:SECRET for
// hmac-sha256. The script is skipped if the program is not installed.
//
//	dig ADDRESS REGEXP ARG...         waits until the output matches, and puts it in stdout
//	[!] nsupdate ADDRESS KEY|unsigned LINE...
//	secondary start bind|knot ADDRESS KEY
//	    waits for its first transfer. $BIND or $KNOT is its address
//	secondary start signer ADDRESS KEY
//	    Knot at $SIGNER, configured as in docs/guides/dnssec.md; waits for its signatures
//	secondary logged bind|knot REGEXP
//	secondary holds bind|knot FILE
//	resolver prepare                  $NS is an IP whose port 53 is free
//	resolver start DNSZONE
//	    runs BIND for com with the zone's status.delegation, and Unbound at $RESOLVER
//	resolver over ZONE...             runs Unbound at $RESOLVER, which asks $SERVER for these zones
//	resolver validating               runs Unbound at $RESOLVER, which asks the signer and trusts its DS, in stdout
//	serial [-same] ADDRESS...
//	    waits until all have one serial, higher than at the last "serial", and sets
//	    $SERIAL. It fails if it sees a lower one
//
// # A stand-in for NSX
//
// The cluster has nsx-operator's kinds in any case. Each file in testdata/scenario
// sets up another run of the main scenario.
//
//	nsx start [twins]                 with twins, it takes two records of one name and type
//	    creates the Secret "nsx". $NSX and $NSX_2 are the managers, $NSX_DNS answers
//	    for the records, and $ZONES/ID is the path of a zone.
//	nsx zone PATH DOMAIN
//	nsx operator start CLUSTER NAMESPACE PATH, nsx operator restart
//	    a stand-in for nsx-operator publishes that namespace's Services
//	nsx plant FILE                    someone else's records; zone_path is an ID under $ZONES
//	nsx remove RECORD_NAME...
//	nsx fail [PATH...]                these zones, and no others, cannot be read
//	nsx expire                        ends all sessions
//	nsx stop                          ends the manager $NSX
//	nsx writes N                      there have been that many
//	nsx holds [ID/RECORD_NAME=VALUE,...]...
//	    waits until these are all the records
//
// # A stand-in for a hosted provider
//
//	hosted start cloudflare|google|webhook
//	    it has example.com. $PROVIDER is its URL, and $CREDENTIALS its secret in base64
//	hosted plant LINE                 someone else's record: "www 300 A 192.0.2.1"
//	hosted fail STATUS...             answers the next writes so; 0 is no answer
//	hosted holds FILE                 waits until FILE lists just what it holds
//	hosted calls [LISTINGS WRITES]    checks the calls since the last "hosted calls"
//
// # Route 53
//
// This is moto behind a strict proxy. A ZONE is a variable with a hosted zone's ID.
//
//	route53 create ZONE DOMAIN        sets $ZONE, $ROUTE53 (the endpoint) and $AWS_KEY
//	route53 plant ZONE LINE...        someone else's sets, in the form of "holds"
//	route53 holds ZONE FILE           waits until FILE lists just what the zone holds
//	route53 calls ZONE [LISTS WRITES] waits for just so many requests since the last "calls"
//	route53 [un]throttle ZONE         throttles every write to the zone, or none
//
// # Waiting for a state
//
// These wait until they hold, or with "!" until they do not. A * in OBJECT's
// namespace or name selects several objects, which must all match, unless
// -count says exactly how many.
//
//	condition [-count=N] OBJECT TYPE [STATUS [REASON [REGEXP]]]
//	! condition OBJECT TYPE           the object exists, and has no such condition
//	field [-count=N] OBJECT JSONPATH REGEXP
//	    REGEXP must match the whole value; a missing field is empty
//	object [-count=N] OBJECT          it exists
//	event [-count=N] OBJECT REASON [REGEXP]
//	    here -count is the number of times it happened
//	resolves [-tcp] [-ttl=N] [-server=ADDRESS] NAME TYPE VALUE...
//	    the whole answer, in any order. In place of values: NXDOMAIN, NODATA,
//	    REFUSED, SERVFAIL or REFERRAL. A record of another type is written as in
//	    CNAME:lb.example.net. It takes no "!": say what the answer is.
//
// # Showing that something never happens
//
//	probe [-tcp] [-server=ADDRESS] NAME TYPE ANSWER...
//	    keeps asking in the background. Each ANSWER is one that may be seen, with
//	    commas between its values; NOREPLY allows for a server that is down.
//	probed                            ends the probes; fails if one saw anything else
//	snapshot                          waits for the cluster to be at rest, and notes its state
//	unchanged [DURATION]
//	    fails if, from the snapshot until DURATION (1s) from now, the API server is
//	    asked for any write but a Lease's or a dry run, even one that changes nothing
package e2e
