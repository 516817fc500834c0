package service

import (
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/handlers"
)

func console(c Config) handlers.Console {
	examiner := &doctor.Doctor{
		Store: c.Store, GitHub: c.GitHub, Site: c.GitHub.Site(), Accounts: c.Accounts, Webhooks: c.WebhookSecret != "", PublicURL: c.PublicURL,
	}
	return handlers.Console{
		Health:    &health.Health{Store: c.Store, GitHub: c.GitHub, Doctor: examiner, Now: c.Now},
		Sessions:  &session.Sessions{Store: c.Store, GitHub: c.GitHub.SignIn(), Accounts: c.Accounts, Now: c.Now},
		PublicURL: c.PublicURL, Now: c.Now,
	}
}
