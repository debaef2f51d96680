package runner

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"

	"fleettop/fleet/sweep/journal"
	"fleettop/fleet/sweep/planning"
	"fleettop/fleet/sweep/report"
	"fleettop/internal/paths"
)

const reportName = "REPORT.md"

// writeReport writes the report where the spec says or, if it cannot, in the sweep's own folder.
func (r *runner) writeReport() error {
	event, err := r.writeReportLike(paths.Resolve(r.plan.Dir, cmp.Or(r.plan.Spec.Report, reportName)))
	if err != nil {
		var second error
		event, second = r.writeReportLike(r.folder.File(reportName))
		if second != nil {
			return errors.Join(err, second)
		}
	}
	return r.journal.Append(event)
}

// writeReportLike replaces the sweep's earlier report, unless someone has changed that.
// Otherwise it takes the first free name that is like path.
func (r *runner) writeReportLike(path string) (event journal.Event, err error) {
	r.journal.View(func(j *journal.Reader) {
		var file *os.File
		if j.Report != "" && sumOf(j.Report) == j.ReportSum {
			file, err = os.Create(j.Report)
		}
		if file == nil {
			if file, err = planning.CreateFree(path); err != nil {
				return
			}
		}
		out := bufio.NewWriter(file)
		err = errors.Join(report.Markdown(out, j), out.Flush(), file.Close())
		event = journal.Event{Type: journal.Reported, Text: file.Name(), Sum: sumOf(file.Name())}
	})
	return event, err
}

// sumOf returns a file's hash, or "" if it cannot be read.
func sumOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
