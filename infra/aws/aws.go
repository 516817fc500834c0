// Package aws is what Drover uses of AWS: SQS for hints and wake-ups, Secrets
// Manager for credentials, and the events of a Lambda function URL.
package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

// Account is the one that the environment names.
type Account struct {
	queues  *sqs.Client
	secrets *secretsmanager.Client
}

// Connect makes no call.
func Connect(ctx context.Context) (*Account, error) {
	settings, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return nil, err
	}
	return &Account{queues: sqs.NewFromConfig(settings), secrets: secretsmanager.NewFromConfig(settings)}, nil
}
