package coder

import (
	"cmp"

	acp "github.com/coder/acp-go-sdk"
)

// turnEnd is an agent's answer to session/prompt.
type turnEnd struct {
	StopReason acp.StopReason
	Usage      struct{ TotalTokens int64 }
	Meta       struct {
		// Quota is where Gemini reports its tokens.
		Quota struct {
			TokenCount struct {
				Input  int64 `json:"input_tokens"`
				Output int64 `json:"output_tokens"`
			} `json:"token_count"`
		}
	} `json:"_meta"`
}

func (e turnEnd) tokens() int64 {
	count := e.Meta.Quota.TokenCount
	return cmp.Or(e.Usage.TotalTokens, count.Input+count.Output)
}
