package native

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/scrypt"
)

// settleSecrets hashes login secrets, and encrypts the keys that the device must be able to read again.
func settleSecrets(config *Node) {
	config.Walk(func(n *Node) {
		switch name := n.Schema.Name; {
		case name == "secret" && n.Knows("type"):
			conceal(n, "secret", "type", "9", hashType9)
		case name == "secret" && n.Knows("encryption"):
			conceal(n, "secret", "encryption", "9", hashType9)
		case name == "key" && n.Knows("encryption"):
			conceal(n, "key", "encryption", "6", func(string) string { return rand.Text() })
		case name == "password":
			conceal(n, "text", "enctype", "7", encryptType7)
		case name == "authentication-key":
			conceal(n, "md5-cfg", "encryption-type", "7", encryptType7)
		}
	})
}

func conceal(n *Node, secret, kind, concealedKind string, encode func(string) string) {
	if clear := n.Text(secret); clear != "" && (n.Text(kind) == "" || n.Text(kind) == "0") {
		_ = n.Put(secret, encode(clear))
		_ = n.Put(kind, concealedKind)
	}
}

func hashType9(secret string) string {
	salt := rand.Text()[:14]
	key, _ := scrypt.Key([]byte(secret), []byte(salt), 16384, 1, 1, 32)
	alphabet := base64.NewEncoding("./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
	return "$9$" + salt + "$" + strings.TrimRight(alphabet.EncodeToString(key), "=")
}

func encryptType7(secret string) string {
	const pad, start = "dsfd;kfoA,.iyewrkldJKDHSUBsgvca69834ncxv9873254k;fg87", 8
	encrypted := fmt.Sprintf("%02d", start)
	for i, b := range []byte(secret) {
		encrypted += fmt.Sprintf("%02X", b^pad[(start+i)%len(pad)])
	}
	return encrypted
}
