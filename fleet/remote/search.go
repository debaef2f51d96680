package remote

import (
	"context"
	"time"

	"fleettop/fleet"
)

// search is one query on every machine. Each page is the next that any of them has.
type search struct {
	query  fleet.SearchQuery
	cancel context.CancelFunc
	pages  chan machinePage
	newest map[string]time.Time // of the machines that have more; zero before the first page
}

type machinePage struct {
	host string
	page fleet.SearchPage
	err  error
}

// Search is part of fleet.Source. One query runs at a time, for as long as the context of its first page.
func (f *Fleet) Search(ctx context.Context, query fleet.SearchQuery) (fleet.SearchPage, error) {
	const more = "more"
	s := f.searchFor(ctx, query)
	if s == nil {
		return fleet.SearchPage{}, fleet.Outdated.With("another search has begun")
	}
	var next machinePage
	select {
	case next = <-s.pages:
	case <-ctx.Done():
		return fleet.SearchPage{}, ctx.Err()
	}
	page := next.page
	if next.err != nil && next.host == "" {
		return page, next.err
	} else if next.err != nil {
		page = fleet.SearchPage{Unread: []string{next.err.Error()}}
	}
	if _, isTwin := f.twins()[next.host]; isTwin {
		page.Hits = nil
	}
	s.newest[next.host] = page.Newest
	if page.Next == "" {
		delete(s.newest, next.host)
	}
	for _, newest := range s.newest {
		page.Next = more
		if newest.IsZero() {
			newest = time.Now().AddDate(1, 0, 0)
		}
		if newest.After(page.Newest) {
			page.Newest = newest
		}
	}
	return page, nil
}

func (f *Fleet) searchFor(ctx context.Context, query fleet.SearchQuery) *search {
	f.mu.Lock()
	defer f.mu.Unlock()
	if query.After != "" {
		if query.After = ""; f.search == nil || f.search.query != query {
			return nil
		}
		return f.search
	}
	if ctx.Err() != nil { // a later search may have begun already
		return nil
	} else if f.search != nil {
		f.search.cancel()
	}
	s := &search{query: query, pages: make(chan machinePage), newest: map[string]time.Time{}}
	ctx, s.cancel = context.WithCancel(ctx)
	for _, name := range f.machines() {
		s.newest[name] = time.Time{}
		go s.read(ctx, name, f.machine(name))
	}
	f.search = s
	return s
}

func (s *search) read(ctx context.Context, name string, m machine) {
	for query := s.query; ; {
		page, err := m.Search(ctx, query)
		select {
		case s.pages <- machinePage{name, page, err}:
		case <-ctx.Done():
			return
		}
		if query.After = page.Next; err != nil || page.Next == "" {
			return
		}
	}
}
