package molnpay

import "github.com/hookassay/hookassay/sim/serve/internal/api"

const (
	defaultLimit = 100
	maxLimit     = 1000
)

type list[Row any] struct {
	Object  string `json:"object"`
	Data    []Row  `json:"data"`
	HasMore bool   `json:"has_more"`
	Total   int    `json:"total"`
}

// newList shows the items that begin at an offset into a total.
func newList[Item, Row any](items []Item, offset, total int, show func(Item) Row) list[Row] {
	rows := make([]Row, len(items))
	for i, item := range items {
		rows[i] = show(item)
	}
	return list[Row]{Object: "list", Data: rows, HasMore: offset+len(rows) < total, Total: total}
}

type page struct{ offset, limit int }

func readPage(r *api.Request) (p page, err error) {
	if p.limit, err = r.Int("limit", defaultLimit); err != nil {
		return p, err
	}
	if p.offset, err = r.Int("offset", 0); err != nil {
		return p, err
	}
	if p.limit < 1 || p.limit > maxLimit {
		return p, invalid("limit must be from 1 to %d", maxLimit)
	}
	if p.offset < 0 {
		return p, invalid("offset cannot be negative")
	}
	return p, nil
}

// answerPage answers with the part of a whole list that a request asks for.
func answerPage[Item, Row any](r *api.Request, all []Item, show func(Item) Row) (api.Answer, error) {
	p, err := readPage(r)
	if err != nil {
		return api.Answer{}, err
	}
	rest := all[min(p.offset, len(all)):]
	return api.Answer{Body: newList(rest[:min(p.limit, len(rest))], p.offset, len(all), show)}, nil
}
