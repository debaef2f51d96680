package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func (b *bench) search(h *home) ([]row, error) {
	rg, err := exec.LookPath("rg")
	if err != nil {
		return nil, errors.New("needs rg")
	}
	past, err := h.withLive(50)
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, absent := range []string{"quixotic zebra", "the sea rose", "größe überall"} {
		peer := func() (cost, error) {
			const exitsOneWithoutAHit = `"$@"; test $? = 1`
			projects := filepath.Join(h.claudeDir(), "projects")
			return measure(h.command("sh", "-c", exitsOneWithoutAHit, "sh", rg, "-liF", absent, projects))
		}
		costs, err := medians(b.runs, peer, h.fleettop("search", absent))
		if err != nil {
			return rows, err
		}
		slower := costs[1].time.Seconds() / costs[0].time.Seconds()
		rows = append(rows, row{
			fmt.Sprintf("`search %q` with no hit in %v, against `rg -liF`", absent, past),
			fmt.Sprintf("%s against %s: %.1f times", duration(costs[1].time), duration(costs[0].time), slower),
			"1.5 times", slower <= 1.5,
		})
	}
	first, err := medians(b.runs, h.firstHits)
	if err != nil {
		return rows, err
	}
	return append(rows, within("First hits on screen", first[0].time, 100*time.Millisecond)), nil
}

func (h *home) firstHits() (cost, error) {
	s, err := h.openLoaded()
	if err != nil {
		return cost{}, err
	}
	defer s.close()
	if _, err := s.press("F", "Search"); err != nil {
		return cost{}, err
	}
	const pasted = "\x1b[200~%s\x1b[201~"
	prompt := "Look into " + agentName(7)
	took, err := s.press(fmt.Sprintf(pasted, strings.ToLower(prompt)), prompt)
	return cost{time: took}, err
}
