package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"fleettop/fleet/sweep/journal"
	"fleettop/internal/safetext"
)

// CSV writes a row for each item. A structured result also has a column result.NAME for each field.
func CSV(w io.Writer, j *journal.Reader) error {
	out := csv.NewWriter(w)
	fields := shapeOf(&j.State).names()
	header := []string{
		"item", "status", "wave", "attempts", "session_id", "cost_usd", "result", "error", "branch", "diff",
	}
	for _, name := range fields {
		header = append(header, safetext.Cell("result."+name))
	}
	header = append(header, "files", "notes", "review")
	_ = out.Write(header) // Error reports it
	for i, item := range j.Plan.Items {
		job := &j.Jobs[i]
		result, err := j.Answer(job)
		if err != nil {
			return err
		}
		usd := strconv.FormatFloat(job.Cost().USD, 'f', -1, 64)
		if job.Cost().Unpriced && usd == "0" {
			usd = ""
		}
		row := slices.Grow([]string{
			safetext.Cell(item), string(job.Status), strconv.Itoa(j.Plan.WaveOf(i)), strconv.Itoa(job.Attempts),
			job.Session().ID, usd,
			safetext.Cell(journal.Text(result)), safetext.Cell(job.Error), job.Branch, job.Diff,
		}, len(fields))
		cells, _ := fields.cells(result)
		for _, value := range cells {
			if !value.number {
				value.text = safetext.Cell(value.text)
			}
			row = append(row, value.text)
		}
		lines := func(list []string) string { return safetext.Cell(strings.Join(list, "\n")) }
		_ = out.Write(append(row, lines(job.Files), lines(job.Notes()), string(job.Review)))
	}
	out.Flush()
	return out.Error()
}
