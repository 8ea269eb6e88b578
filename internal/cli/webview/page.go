package webview

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	template "github.com/DataDog/datadog-agent/pkg/template/html"

	"github.com/zonesmith/zonesmith/internal/cli/inspect"
	"github.com/zonesmith/zonesmith/internal/cli/tracker"
	"github.com/zonesmith/zonesmith/internal/core/record"
	"github.com/zonesmith/zonesmith/internal/kube/process"
)

// templates are parsed at the first request, so that the other commands do not pay for them.
// This variant of html/template calls no methods, so the methods that the pages need are among the functions.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"nameURL": nameURL, "namespaceURL": namespaceURL, "number": number, "count": count, "prose": prose,
		"printable": process.Printable, "verdictTone": verdictTone, "targets": targets, "flags": flags, "join": strings.Join,
		"words": func(command string) []string { return strings.Split(command, " ") },
		"clock": func(t time.Time) string { return t.Local().Format("Jan 2, 15:04:05") },

		"askersURL": (*namePage).AskersURL, "namespaceNamesURL": (*namespacePage).NamesURL, "zoneNamesURL": zoneCard.NamesURL, "verdictURL": verdictURL,
		"holder": (*tracker.Row).ID, "leadsTo": (*namePage).LeadsTo, "token": check.Token, "targetTone": target.Tone,
		"answerLines": path.AnswerLines, "shared": path.Shared, "total": counted.Total, "bar": counted.Bar,
	}).ParseFS(files, "templates/*.html"))
})

// counted is whatever embeds outcomes.
type counted interface {
	Total() int
	Bar() []segment
}

// view is a page's own part. Exactly one of its pointers is set.
type view struct {
	Title string
	// Tab is the link of the navigation that is current.
	Tab    string
	status int

	Overview   *overviewPage
	Names      *namesPage
	Name       *namePage
	Namespaces *namespacesPage
	Namespace  *namespacePage
	Notice     *noticePage
}

// frame is what surrounds every view.
type frame struct {
	view
	Cluster string
	tracker.State
}

// noticePage stands in for a page that cannot be shown.
type noticePage struct {
	Title, Text string
	// Detail is an error in its own words.
	Detail string
	Steps  []step
}

func notice(status int, title, text string, steps ...step) view {
	return view{Title: title, status: status, Notice: &noticePage{Title: title, Text: text, Steps: steps}}
}

func (s *site) page(build func(*http.Request, *tracker.Snapshot) view) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f := frame{Cluster: s.Cluster, State: s.Source.State()}
		if address, err := url.Parse(s.Cluster); err == nil && address.Host != "" {
			f.Cluster = address.Host // The rest may have a password.
		}
		if f.Snapshot == nil {
			f.view = s.unlisted(f.Problem)
		} else {
			f.view = build(r, f.Snapshot)
		}
		var body bytes.Buffer
		if err := templates().ExecuteTemplate(&body, "frame", f); err != nil {
			http.Error(w, "The page cannot be rendered; please report that as a bug: "+err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if f.status != 0 {
			w.WriteHeader(f.status)
		}
		_, _ = w.Write(body.Bytes()) // It fails only if the browser has gone.
	})
}

// unlisted says why there is nothing to show.
func (s *site) unlisted(problem error) (v view) {
	switch {
	case problem == nil:
		return notice(http.StatusServiceUnavailable, "Reading the cluster", "This page appears as soon as the objects have been listed.")
	case errors.Is(problem, inspect.ErrNotInstalled):
		return notice(http.StatusServiceUnavailable, "Zonesmith is not installed in this cluster",
			"The cluster has none of its CRDs. Install the Helm chart, as `docs/start/install.md` describes, or check that this is the right cluster. This page then updates by itself.",
			step{"To try it without the chart, install the CRDs, and then start `zonesmith run`.", "zonesmith crds | " + s.kubectl("apply", "--server-side", "-f", "-")})
	case errors.Is(problem, inspect.ErrForbidden):
		v = notice(http.StatusForbidden, "You may not see these names", "The web view has just the rights of your kubeconfig, and needs the role `view` in one namespace.",
			step{"If your team has another namespace, start it there.", s.zonesmith("ui", "-n", "NAMESPACE")},
			step{"Otherwise an admin can give you the role.", s.kubectl("-n", "NAMESPACE", "create", "rolebinding", "dns-view", "--clusterrole=view", "--user=USER")})
	default:
		v = notice(http.StatusServiceUnavailable, "The cluster cannot be read", "The web view keeps trying, and this page updates by itself. DNS answers do not depend on it.",
			step{"Check that your kubeconfig leads to a cluster that is up, and that your login has not expired.", s.kubectl("version")})
	}
	v.Notice.Detail = problem.Error()
	return v
}

func nameURL(name record.Name) string { return "/names/" + url.PathEscape(string(name)) }

func namespaceURL(name string) string { return "/namespaces/" + url.PathEscape(name) }

// number groups the digits by thousands.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%s %s", number(n), noun)
}

// span is a part of a message.
type span struct {
	Text string
	Code bool
}

// quotation matches a text or a character that a message quotes from a user, or else code in backquotes.
var quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'.'|` + "`[^`]+`")

// prose splits a message at its own backquotes, and makes what is invisible in it visible.
func prose(message string) (spans []span) {
	message = process.Printable(message)
	done := 0
	for _, match := range quotation.FindAllStringIndex(message, -1) {
		if start, end := match[0], match[1]; message[start] == '`' {
			spans, done = append(spans, span{Text: message[done:start]}, span{message[start+1 : end-1], true}), end
		}
	}
	return append(spans, span{Text: message[done:]})
}
