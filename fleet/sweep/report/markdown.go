// Package report writes what a journal holds as Markdown and CSV.
package report

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"fleettop/fleet"
	"fleettop/fleet/sweep/journal"
	"fleettop/internal/humanize"
	"fleettop/internal/safetext"
)

// tableBytes is the longest value that stands in the table. A longer one follows it.
const tableBytes = 300

// Markdown writes the report, holding one result at a time.
func Markdown(w io.Writer, j *journal.Reader) error {
	m := &markdown{w: w, Reader: j}
	m.head()
	if summary := m.result(j.Summary()); summary != nil {
		m.printf("\n## Summary\n\n%s", safetext.Fenced(journal.Text(summary)))
	}
	m.failures()
	m.flagged()
	m.unchanged()
	m.findings()
	m.results()
	m.unfinished()
	m.lastAnswers()
	return m.err
}

type markdown struct {
	*journal.Reader
	w   io.Writer
	err error
}

func (m *markdown) printf(format string, args ...any) {
	if m.err == nil {
		_, m.err = fmt.Fprintf(m.w, format, args...)
	}
}

func (m *markdown) row(cells ...string) { m.printf("| %s |\n", strings.Join(cells, " | ")) }

func (m *markdown) result(job *journal.Job) (result journal.Result) {
	if m.err == nil {
		result, m.err = m.Answer(job)
	}
	return result
}

func (m *markdown) head() {
	m.printf("# Sweep: %s\n\n", safetext.Inline(m.Plan.Name))
	totals := m.Totals().Numbers()
	for _, name := range slices.Sorted(maps.Keys(totals)) {
		m.printf("- **Total %s: %s**\n", safetext.Inline(name), totals[name])
	}
	succeeded := journal.CountWith(m.Items(), fleet.ItemSucceeded)
	failed := journal.CountWith(m.Items(), fleet.ItemFailed)
	unchanged := journal.CountWith(m.Items(), fleet.ItemUnchanged)
	m.printf("- Items: %d, of which %d succeeded", len(m.Plan.Items), succeeded)
	if unchanged > 0 {
		m.printf(", %d changed nothing", unchanged)
	}
	m.printf(" and %d failed", failed)
	if left := len(m.Plan.Items) - succeeded - unchanged - failed; left > 0 {
		m.printf("; %d not finished", left)
	}
	if len(totals) > 0 && succeeded+unchanged < len(m.Plan.Items) {
		m.printf(". Totals cover only those that succeeded")
	}
	m.printf("\n")
	m.tallies()
	m.verdicts()
	m.printf("- Status: %s", strings.ReplaceAll(string(m.Status), "_", " "))
	if m.Reason != "" {
		m.printf(": %s", safetext.Inline(m.Reason))
	}
	m.printf("\n- Cost: %s", m.Cost().Dollars())
	if m.Limits.Budget > 0 {
		m.printf(" of a %s budget", humanize.USD(m.Limits.Budget))
	}
	if m.Cost().Unpriced {
		m.printf("; a model has no known price")
	}
	m.printf("\n- Model: %s\n- Sweep `%s`, started %s in %s\n",
		safetext.Inline(m.Plan.Models()), m.ID, m.Started.Local().Format("2006-01-02 15:04 MST"),
		safetext.Inline(m.Plan.Dir))
	if m.Plan.Repo != nil {
		m.printf("- Changes are on branches from commit `%.10s`; "+
			"`fleettop sweep apply %s` gathers the successful ones that are not rejected\n", m.Plan.Repo.Commit, m.ID)
	}
}

// each calls write for the items that keep accepts, under a heading if there are any.
func (m *markdown) each(heading string, keep func(*journal.Job) bool, write func(item string, job *journal.Job)) {
	for i, item := range m.Plan.Items {
		if job := &m.Jobs[i]; keep(job) {
			m.printf("%s", heading)
			heading = ""
			write(safetext.Inline(item), job)
		}
	}
}

func (m *markdown) failures() {
	m.each("\n## Failures\n", func(job *journal.Job) bool {
		return job.Status == fleet.ItemFailed
	}, func(item string, job *journal.Job) {
		m.printf("\n### %s\n\n%s", item, safetext.Fenced(endOf(job.Error)))
		if job.Branch != "" {
			m.printf("\nIts work so far is on %s.\n", change(job))
		}
	})
}

// endOf keeps a failure's first line and the end of its output, where the error is.
func endOf(failure string) string {
	const most = 40
	lines := strings.Split(failure, "\n")
	if len(lines) <= most {
		return failure
	}
	return lines[0] + "\n…\n" + strings.Join(lines[len(lines)-most:], "\n")
}

func (m *markdown) verdicts() {
	given := map[fleet.Verdict]int{}
	for i := range m.Items() {
		given[m.Jobs[i].Review]++
	}
	if given[fleet.Unreviewed] < len(m.Plan.Items) {
		m.printf("- Review: %d accepted, %d rejected\n", given[fleet.Accepted], given[fleet.Rejected])
	}
}

func (m *markdown) flagged() {
	m.each("\n## For the reviewer\n\n", func(job *journal.Job) bool {
		return len(job.Notes()) > 0
	}, func(item string, job *journal.Job) {
		m.printf("- Item %s\n", item)
		for _, note := range job.Notes() {
			m.printf("  - %s\n", safetext.Inline(note))
		}
	})
}

func (m *markdown) unchanged() {
	m.each("\n## Unchanged\n", func(job *journal.Job) bool {
		return job.Status == fleet.ItemUnchanged
	}, func(item string, job *journal.Job) {
		m.printf("\n### %s\n\n%s", item, safetext.Fenced(journal.Readable(m.result(job))))
	})
}

func tableHead(header []string) string {
	return "| " + strings.Join(header, " | ") + " |\n" + strings.Repeat("| --- ", len(header)) + "|\n"
}

func tableCell(text string) string {
	return strings.ReplaceAll(safetext.Markdown(safetext.Block(text)), "\n", "<br>")
}

func (m *markdown) results() {
	shape := shapeOf(&m.State)
	fields := shape.names()
	header := []string{"Item"}
	for _, name := range fields {
		header = append(header, safetext.Inline(name))
	}
	if len(fields) == 0 {
		header = append(header, "Result")
	}
	if m.Plan.Repo != nil {
		header = append(header, "Change")
	}
	header = append(header, "Cost")
	heading := "\n## Results\n\n" + tableHead(header)
	long := map[*journal.Job]bool{}
	m.each(heading, func(job *journal.Job) bool {
		return job.Status == fleet.ItemSucceeded
	}, func(item string, job *journal.Job) {
		result := m.result(job)
		cells, whole := fields.cells(result)
		if len(fields) == 0 {
			cells = []cell{{text: journal.Text(result)}}
			whole = true
		}
		row := []string{item}
		for i, value := range cells {
			if i < len(shape) && shape[i].isList() { // it has a table of its own
				value.text = fmt.Sprint(len(elementsOf(journal.Fields(result)[shape[i].name])))
			}
			row = append(row, tableCell(journal.Clip(value.text, tableBytes)))
			whole = whole && len(value.text) <= tableBytes
		}
		if m.Plan.Repo != nil {
			row = append(row, change(job))
		}
		m.row(append(row, strings.Replace(job.Cost().Dollars(), "<", `\<`, 1))...)
		long[job] = !whole
	})
	m.each("\n## Long results in full\n", func(job *journal.Job) bool {
		return long[job]
	}, func(item string, job *journal.Job) {
		m.printf("\n### %s\n\n%s", item, safetext.Fenced(journal.Readable(m.result(job))))
	})
}

func (m *markdown) unfinished() {
	heading := fmt.Sprintf("\n## Not finished\n\n`fleettop sweep resume %s` runs these.\n\n", m.ID)
	m.each(heading, func(job *journal.Job) bool { return !job.Ended() }, func(item string, job *journal.Job) {
		if job.Branch != "" {
			item += ", begun on " + change(job)
		}
		m.printf("- Item %s\n", item)
	})
}

func (m *markdown) lastAnswers() {
	hasOne := func(job *journal.Job) bool { return !job.Status.Answered() && job.LastAnswer.Length > 0 }
	m.each("\n## Last answers of items with no result\n", hasOne, func(item string, job *journal.Job) {
		answer, err := m.LastAnswer(job)
		m.err = errors.Join(m.err, err)
		m.printf("\n### %s\n\n%s", item, safetext.Fenced(journal.Readable(answer)))
	})
}

func change(job *journal.Job) string {
	if job.Branch == "" {
		return "none"
	}
	if job.Review != fleet.Unreviewed {
		return fmt.Sprintf("`%s` (%s), **%s**", job.Branch, job.Diff, job.Review)
	}
	return fmt.Sprintf("`%s` (%s)", job.Branch, job.Diff)
}
