package console

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

type portfolioPage struct {
	Filter filter
	query.Rollup
	Charts   []chart
	Graph    drawing
	NextPage string
}

// Periods are those on offer, in days.
func (portfolioPage) Periods() []int { return []int{14, 30, 90} }

func (portfolioPage) Legend() []portfolio.State {
	return []portfolio.State{portfolio.Blocking, portfolio.Satisfied, portfolio.Unknown, portfolio.Dangling}
}

func (c *Console) portfolio(v visit) (page portfolioPage, err error) {
	if page.Filter, err = c.filter(v); err != nil {
		return page, err
	}
	days, err := strconv.Atoi(cmp.Or(v.FormValue("days"), "0"))
	if err != nil {
		return page, query.Invalid.Errorf("days must be a number")
	}
	if page.Rollup, err = c.Cases.Rollup(v.Context(), v.Reader(), query.RollupQuery{BoardsQuery: v.boards(), Days: days, Cards: 1}); err != nil {
		return page, err
	}
	page.NextPage = v.nextPage(page.Next)
	for _, m := range measures {
		page.Charts = append(page.Charts, m.chart(page.Flow, page.Days))
	}
	plan, err := c.Cases.Plan(v.Context(), v.Reader(), query.PlanQuery{Where: v.where()})
	page.Graph = draw(plan.Plan)
	return page, err
}

// measure is one figure of a flow.
type measure struct {
	Title, Note string
	value       func(portfolio.Flow) float64
	format      func(float64) string
}

var measures = []measure{
	{"Throughput", "cards done", func(f portfolio.Flow) float64 { return float64(f.Done) }, func(n float64) string { return count(int(n)) }},
	{"Cycle time", "mean, from start to done", func(f portfolio.Flow) float64 { return f.CycleSeconds }, seconds},
	{"Spend", "as coders reported it", func(f portfolio.Flow) float64 { return f.CostUSD }, money},
}

// chart has a bar for each day. Its lengths are percentages.
type chart struct {
	measure
	Total, Peak, From, To string
	Bars                  []bar
}

type bar struct {
	X, Y, Width, Height string
	Day, Value          string
}

func (m measure) chart(total portfolio.Flow, days []portfolio.Day) chart {
	var peak float64
	for _, d := range days {
		peak = max(peak, m.value(d.Flow))
	}
	percent := func(part float64) string { return fmt.Sprintf("%.2f%%", 100*part) }
	out := chart{measure: m, Total: m.format(m.value(total)), Peak: m.format(peak), From: dayName(days[0]), To: dayName(days[len(days)-1])}
	const gap, least = 0.25, 0.02
	slot := 1 / float64(len(days))
	for i, d := range days {
		if value := m.value(d.Flow); value > 0 {
			height := max(value/peak, least)
			out.Bars = append(out.Bars, bar{
				X: percent(slot * (float64(i) + gap/2)), Width: percent(slot * (1 - gap)), Y: percent(1 - height), Height: percent(height),
				Day: dayName(d), Value: m.format(value),
			})
		}
	}
	return out
}

func dayName(d portfolio.Day) string {
	date, _ := time.Parse(time.DateOnly, d.Date) // A rollup wrote it so.
	return date.Format("2 Jan")
}
