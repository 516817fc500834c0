package console

import (
	"errors"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/query"
)

type notificationsPage struct{ Destinations []destination }

type destination struct {
	notify.ListedDestination
	Mark mark
}

func markOfDestination(d notify.ListedDestination) mark {
	switch {
	case d.State == notify.Stopped:
		return mark{"Stopped", bad}
	case d.State == notify.Failing:
		return mark{"Failing", warning}
	case d.IsTroubled():
		return mark{"Lost messages", warning}
	case d.DeliveredAt.IsZero():
		return mark{"Untried", plain}
	}
	return mark{"Delivering", good}
}

func (c *Console) notifications(v visit) (page notificationsPage, err error) {
	list, err := c.Cases.Destinations(v.Context(), v.Writer(), struct{}{})
	for _, d := range list.Destinations {
		page.Destinations = append(page.Destinations, destination{d, markOfDestination(d)})
	}
	return page, err
}

// destinationPage is a form until a destination has been added. It never has the URL.
type destinationPage struct {
	Name, Scope, Digest, Zone string
	Format                    notify.Format
	Choices                   []eventChoice
	Problem                   string
	Added                     *notify.AddedDestination
}

type eventChoice struct {
	notify.Choice
	Checked bool
}

func eventChoices(checked func(notify.Choice) bool) (choices []eventChoice) {
	for _, choice := range notify.Choices {
		choices = append(choices, eventChoice{choice, checked(choice)})
	}
	return choices
}

func (c *Console) destinationForm(v visit) (destinationPage, error) {
	page := destinationPage{Choices: eventChoices(func(choice notify.Choice) bool { return choice.Default })}
	return page, v.Writer().RequireEverywhere(access.RoleAdmin)
}

func (c *Console) addDestination(v visit) (destinationPage, error) {
	events := v.PostForm["events"]
	page := destinationPage{
		Name: v.FormValue("name"), Format: notify.Format(v.FormValue("format")), Scope: v.FormValue("scope"), Digest: v.FormValue("digest"), Zone: v.FormValue("zone"),
		Choices: eventChoices(func(choice notify.Choice) bool { return slices.Contains(events, string(choice.Event)) }),
	}
	added, err := c.Cases.AddDestination(v.Context(), v.Writer(), notify.NewDestination{
		DestinationName: v.destination(), URL: v.PostFormValue("url"), Format: string(page.Format), Scope: []string{page.Scope}, Digest: page.Digest, Zone: page.Zone,
		// Without a tick, the default events would be chosen.
		Events: append([]string{notify.NoEvents}, events...),
		Seed:   v.submission.Secret,
	})
	if mistake, ok := errors.AsType[*query.Error](err); ok {
		page.Problem = sentence(mistake.Message)
		return page, nil
	}
	page.Added = &added
	return page, err
}

func (v visit) destination() notify.DestinationName {
	return notify.DestinationName{Name: v.FormValue("name")}
}

func (c *Console) testDestination(v visit) (string, error) {
	result, err := c.Cases.TestDestination(v.Context(), v.Writer(), notify.DestinationToTest{DestinationName: v.destination(), Key: v.submission.Key})
	if err == nil && !result.Delivered {
		err = query.Conflict.Errorf("%s", result.Summary)
	}
	return result.Summary, err
}

func (c *Console) removeDestination(v visit) (string, error) {
	removed, err := c.Cases.RemoveDestination(v.Context(), v.Writer(), v.destination())
	return "Removed " + removed.Name + ".", err
}
