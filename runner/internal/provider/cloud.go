package provider

import "cmp"

// subscription is what an agent holds of a login that can be refreshed.
const subscription = "your subscription's access token"

// bedrock leaves the credentials with the agent, which signs its requests with them.
func (p *plan) bedrock(region string) {
	domain := "." + cmp.Or(region, "us-east-1") + ".amazonaws.com"
	p.hold("its credentials for Bedrock", "bedrock-runtime"+domain, "bedrock"+domain, "sts"+domain)
}

// vertex leaves the credentials with the agent, which trades them for tokens.
func (p *plan) vertex(region string) {
	host := region + "-aiplatform.googleapis.com"
	switch region {
	case "", "global":
		host = "aiplatform.googleapis.com"
	case "us", "eu":
		host = "aiplatform." + region + ".rep.googleapis.com"
	}
	p.hold("its credentials for Vertex", host, "oauth2.googleapis.com", "sts.googleapis.com")
}
