package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/zonesmith/zonesmith/internal/cli"
	"github.com/zonesmith/zonesmith/internal/nodes"
)

func flagsPage() *page {
	p := newPage("flags.md", "Flags", "Every command of both binaries, with its flags.")
	p.paragraph("`--help` says the same. A flag that takes strings can be repeated, or given a list with commas. One that takes nothing is a switch, which `=false` turns off.")
	p.command(cli.Command())
	p.command(nodes.Command(nil))
	return p
}

func (p *page) command(cmd *cobra.Command) {
	if cmd.Runnable() {
		p.paragraph("## " + cmd.CommandPath())
		p.paragraph(prose(cmd.Short) + ".")
		p.paragraph("```\n" + cmd.UseLine() + "\n```")
		p.flags(cmd.LocalFlags())
	}
	// The flags of run are the ones that most readers come for.
	subs := slices.Clone(cmd.Commands())
	if i := slices.IndexFunc(subs, func(sub *cobra.Command) bool { return sub.Name() == "run" }); i > 0 {
		subs = slices.Concat(subs[i:i+1], subs[:i], subs[i+1:])
	}
	for _, sub := range subs {
		if !sub.Hidden {
			p.command(sub)
		}
	}
}

func (p *page) flags(flags *pflag.FlagSet) {
	var rows [][]string
	var asForRun []string
	flags.VisitAll(func(f *pflag.Flag) {
		name := "--" + f.Name
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		kind, usage := pflag.UnquoteUsage(f)
		switch {
		case f.Hidden:
		// run has --watch-namespace under another name, so that flag needs a row of its own.
		case strings.HasPrefix(usage, "as for run: ") && f.Name != "watch-namespace":
			asForRun = append(asForRun, name)
		default:
			rows = append(rows, []string{code(name), kind, prose(usage), defaultOf(f)})
		}
	})
	p.table([]string{"Flag", "Takes", "Meaning", "Default"}, rows)
	if len(asForRun) > 0 {
		p.paragraph("And [as for `run`](#zonesmith-run): " + code(asForRun...) + ".")
	}
}

func defaultOf(f *pflag.Flag) string {
	if f.DefValue == "[]" || f.DefValue == "false" {
		return ""
	}
	return code(f.DefValue)
}
