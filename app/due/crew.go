package due

import "github.com/drover/drover/app/board"

// crew counts the passes under way. Only the worker's loop touches it.
type crew struct {
	size  int
	each  map[board.InstallationID]int
	ended chan board.InstallationID
}

func newCrew() *crew {
	return &crew{each: map[board.InstallationID]int{}, ended: make(chan board.InstallationID, maxPasses)}
}

func (c *crew) start(installation board.InstallationID, pass func()) {
	c.size++
	c.each[installation]++
	go func() {
		pass()
		c.ended <- installation
	}()
}

func (c *crew) leave(installation board.InstallationID) {
	c.size--
	if c.each[installation]--; c.each[installation] == 0 {
		delete(c.each, installation)
	}
}

func (c *crew) wait() {
	for c.size > 0 {
		c.leave(<-c.ended)
	}
}

// busy lists the installations that have their share of the passes.
func (c *crew) busy() []board.InstallationID {
	var busy []board.InstallationID
	for installation, passes := range c.each {
		if installation != 0 && passes >= maxPassesEach {
			busy = append(busy, installation)
		}
	}
	return busy
}
