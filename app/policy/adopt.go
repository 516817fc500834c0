package policy

// Adopt is whose pull requests Drover takes on unasked.
type Adopt struct {
	Bots []string `key:"bots" check:"login" doc:"Bots whose pull requests become cards by themselves, such as dependabot or renovate. They cannot approve or command."`
}

// Bot is like Trust.Bot, for the bots whose pull requests are taken on.
func (a Adopt) Bot(login string) bool { return Trust{Bots: a.Bots}.Bot(login) }

// Logins are the bots' names as GitHub spells them.
func (a Adopt) Logins() []string {
	var logins []string
	for _, bot := range a.Bots {
		logins = append(logins, botName(bot)+"[bot]")
	}
	return logins
}
