// Package completion asks an OpenAI-compatible endpoint for text, without tools.
package completion

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

const maxAnswer = 4 << 20

// Endpoint is one model of a chat completions API. The zero value is none.
type Endpoint struct {
	// URL is the API's base, such as https://api.openai.com/v1.
	URL, Model, Key string
}

// Chat is a conversation with an endpoint.
type Chat struct {
	Endpoint Endpoint
	// Tokens are those that the endpoint has reported so far.
	Tokens  int64
	history []message
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type request struct {
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
}

type response struct {
	Choices []struct {
		Message      message `json:"message"`
		FinishReason string  `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		TotalTokens int64 `json:"total_tokens"`
	} `json:"usage"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

// client follows no redirect, which would take the key and the code elsewhere.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Ask returns the model's whole answer to the next question.
func (c *Chat) Ask(ctx context.Context, question string) (string, error) {
	history := append(slices.Clone(c.history), message{Role: "user", Content: question})
	answer, err := c.Endpoint.post(ctx, request{Model: c.Endpoint.Model, Messages: history})
	c.Tokens += max(answer.Usage.TotalTokens, 0)
	switch {
	case err != nil:
		return "", err
	case len(answer.Choices) == 0:
		return "", errors.New("the endpoint gave no completion")
	case answer.Choices[0].FinishReason == "length":
		return "", errors.New("the model's answer was cut short by its limit on tokens")
	}
	text := answer.Choices[0].Message.Content
	c.history = slices.Concat(history, []message{{Role: "assistant", Content: text}})
	return text, nil
}

func (e Endpoint) post(ctx context.Context, ask request) (answer response, err error) {
	body, err := json.Marshal(ask)
	if err != nil {
		return answer, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(e.URL, "/")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		req.Header.Set("Authorization", "Bearer "+e.Key)
	}
	got, err := client.Do(req)
	if err != nil {
		// The URL stays out of the message, which reaches the card.
		return answer, fmt.Errorf("the endpoint cannot be reached: %w", errors.Unwrap(err))
	}
	defer func() { _ = got.Body.Close() }()
	err = json.NewDecoder(io.LimitReader(got.Body, maxAnswer)).Decode(&answer)
	if got.StatusCode != http.StatusOK {
		return answer, errors.New(strings.TrimSuffix("the endpoint answered "+got.Status+": "+answer.Error.Message, ": "))
	}
	if err != nil {
		return answer, fmt.Errorf("the endpoint's answer is no chat completion: %w", err)
	}
	return answer, nil
}
