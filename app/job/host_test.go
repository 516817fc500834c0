package job

import (
	"net/netip"
	"strings"
	"testing"
)

func TestParseHost(t *testing.T) {
	for text, want := range map[string]Host{
		" Example.COM. ":                  "example.com",
		"http://example.com:80/a?b":       "example.com",
		"https://pat:pw@example.com:8443": "example.com:8443",
		"*.example.com":                   "*.example.com",
		"[::1]:5432":                      "[::1]:5432",
		"10.0.0.1":                        "10.0.0.1",
		"":                                "",
		"*":                               "",
		"a.*.com":                         "",
		"a b.com":                         "",
		"a.com:0":                         "",
		"a.com:65536":                     "",
		"a`b.com":                         "",
		"2130706433":                      "",
		"0x7f.1":                          "",
		"[fe80::1%25eth0]":                "",
		strings.Repeat("a.", 200) + "com": "",
	} {
		if got, err := ParseHost(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestHostCovers(t *testing.T) {
	for _, c := range []struct {
		rule, host Host
		want       bool
	}{
		{"example.com", "example.com", true},
		{"example.com", "example.com:22", false},
		{"example.com", "a.example.com", false},
		{"*.example.com", "a.b.example.com", true},
		{"*.example.com", "example.com", false},
		{"*.example.com", "badexample.com", false},
		{"*.example.com", "a.example.com:22", false},
		{"*.example.com:22", "a.example.com:22", true},
	} {
		if got := c.rule.Covers(c.host); got != c.want {
			t.Errorf("%s covers %s: %v", c.rule, c.host, got)
		}
	}
}

func TestIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::203.0.113.7",
		false: `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192
			198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fec0::1 fd00:ec2::254 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1
			64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if IsPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s is public: %v", address, !want)
			}
		}
	}
}
