package sim

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// ImageHandler serves an Image at every path.
func ImageHandler(version string, size int64) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
		_, _ = io.Copy(w, Image(version, size)) // A client may hang up.
	}
}

// ImageDigest is the SHA-256 of an Image, in hexadecimal.
func ImageDigest(version string, size int64) string {
	digest := sha256.New()
	_, _ = io.Copy(digest, Image(version, size)) // Neither side can fail.
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// Image returns a software image of a version such as "17.18.3": a header and then zeros.
func Image(version string, size int64) io.Reader {
	return io.LimitReader(io.MultiReader(strings.NewReader("CW_FULL_VERSION=$"+LongVersion(version)+".."), zeros{}), size)
}

// LongVersion is how gNOI spells the version of an Image.
func LongVersion(version string) string {
	fields := strings.Split(version, ".")
	if len(fields) > 3 {
		return version
	}
	return singleDigit.ReplaceAllString(version, "0$1$2") + ".0.5496.1776157760"
}
