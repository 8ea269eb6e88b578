package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// result is one measurement.
type result struct {
	answered, lost int
	seconds        float64
	cpu            time.Duration
}

func (r result) perSecond() float64    { return float64(r.answered) / r.seconds }
func (r result) perCPUSecond() float64 { return float64(r.answered) / r.cpu.Seconds() }

// measure runs dnsperf with EDNS, 8 sockets for each worker, and 100 queries under way.
func (b *bench) measure(ctx context.Context, s *server, load load, duration time.Duration) (result, error) {
	cmd, err := pinned(ctx, b.clientCPUs, "dnsperf", "apt install dnsperf",
		"-s", s.addr.Addr().String(), "-p", fmt.Sprint(s.addr.Port()), "-d", b.path(load.name), "-e", "-t", "1",
		"-l", fmt.Sprint(duration.Seconds()), "-c", fmt.Sprint(8*len(b.serverCPUs)), "-T", fmt.Sprint(max(len(b.clientCPUs)/2, 1)),
		"-q", fmt.Sprint(100*len(b.serverCPUs)))
	if err != nil {
		return result{}, err
	}
	before := cpuTime(s.group)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return result{}, fmt.Errorf("dnsperf: %w\n%s", err, output)
	}
	r, err := parseSummary(string(output), load.code)
	if r.cpu = cpuTime(s.group) - before; err == nil && r.cpu <= 0 {
		err = errors.New("/proc shows no CPU time for it")
	}
	return r, err
}

var summary = regexp.MustCompile(`(?s)Queries completed: +(\d+).*Queries lost: +(\d+).*Response codes: +([^\n]*).*Run time \(s\): +([\d.]+)`)

// parseSummary fails unless every reply had the code.
func parseSummary(output, code string) (r result, err error) {
	match := summary.FindStringSubmatch(output)
	if match == nil {
		return r, fmt.Errorf("dnsperf printed no summary:\n%s", output)
	}
	if want := fmt.Sprintf("%s %s (100.00%%)", code, match[1]); match[3] != want {
		return r, fmt.Errorf("the replies were %q, and should be %q", match[3], want)
	}
	_, err = fmt.Sscan(match[1]+" "+match[2]+" "+match[4], &r.answered, &r.lost, &r.seconds)
	return r, err
}

// cpuTime is how long the threads of a process group have run, in user space and in the
// kernel. A file that cannot be read is that of a thread that has ended.
func cpuTime(group int) (total time.Duration) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		stat, _ := os.ReadFile(process + "/stat")
		// The state, the parent and the group follow the name, which may have spaces.
		fields := strings.Fields(string(stat)[strings.LastIndex(string(stat), ")")+1:])
		if len(fields) < 3 || fields[2] != strconv.Itoa(group) {
			continue
		}
		threads, _ := filepath.Glob(process + "/task/*/schedstat")
		for _, thread := range threads {
			text, _ := os.ReadFile(thread)
			var ran time.Duration
			_, _ = fmt.Sscan(string(text), &ran)
			total += ran
		}
	}
	return total
}

// allowedCPUs returns the numbers of the CPUs that this process may use.
func allowedCPUs() (cpus []string, err error) {
	status, err := os.ReadFile("/proc/self/status")
	match := regexp.MustCompile(`Cpus_allowed_list:\s*(\S+)`).FindSubmatch(status)
	if err != nil || match == nil {
		return nil, errors.New("it needs Linux, whose /proc says what CPU time a server took")
	}
	for span := range strings.SplitSeq(string(match[1]), ",") {
		var first, last int
		_, _ = fmt.Sscanf(span, "%d-%d", &first, &last) // One CPU has no last.
		for cpu := first; cpu <= max(first, last); cpu++ {
			cpus = append(cpus, strconv.Itoa(cpu))
		}
	}
	return cpus, nil
}
