package marker

import (
	"bytes"
	"compress/gzip"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"sync"
)

const (
	keySize   = 32
	nonceSize = 12
	// maxText is more than any record holds.
	maxText = 1 << 16
)

// Key encrypts markers. The zero Key is none, and printing one does not show it.
type Key struct{ *sealer }

type sealer struct {
	aead cipher.AEAD
	// compressors are kept because each takes about a megabyte to set up.
	compressors sync.Pool
}

// ParseKey reads ExternalDNS's --txt-encrypt-aes-key: 32 bytes, raw or in
// base64. Errors never contain the key.
func ParseKey(text []byte) (Key, error) {
	// White space is forgiven only where it cannot be part of the key.
	raw := text
	for _, trimmed := range [][]byte{bytes.TrimSuffix(text, []byte("\n")), bytes.TrimSpace(text)} {
		if len(raw) != keySize {
			raw = trimmed
		}
	}
	var err error
	if len(raw) != keySize {
		raw, err = base64.StdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(string(raw)))
	}
	if err != nil || len(raw) != keySize {
		return Key{}, errors.New("the encryption key is not 32 bytes, raw or in base64; use the value of --txt-encrypt-aes-key")
	}
	block, err := aes.NewCipher(raw)
	if err != nil {
		return Key{}, err
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		return Key{}, err
	}
	return Key{&sealer{aead: aead}}, nil
}

// encrypt returns text as it is if there is no key.
func (k Key) encrypt(text string) string {
	if k.sealer == nil {
		return text
	}
	var nonce [nonceSize]byte
	_, _ = rand.Read(nonce[:]) // It never fails.
	return k.seal(text, nonce)
}

// seal must give the very bytes that ExternalDNS does, down to the needless
// flush: it deletes a marker by sealing its text again with the same nonce.
func (s *sealer) seal(text string, nonce [nonceSize]byte) string {
	// Neither a valid level nor a write to memory can fail.
	compressor, ok := s.compressors.Get().(*gzip.Writer)
	if !ok {
		compressor, _ = gzip.NewWriterLevel(nil, gzip.BestCompression)
	}
	defer s.compressors.Put(compressor)
	var compressed bytes.Buffer
	compressor.Reset(&compressed)
	_, _ = io.WriteString(compressor, text)
	_ = compressor.Flush()
	_ = compressor.Close()
	return base64.StdEncoding.EncodeToString(s.aead.Seal(nonce[:], nonce[:], compressed.Bytes(), nil))
}

// decrypt returns text as it is unless this key encrypted it.
func (k Key) decrypt(text string) string {
	if k.sealer == nil {
		return text
	}
	sealed, err := base64.StdEncoding.DecodeString(strings.Trim(text, `"`))
	if err != nil || len(sealed) < nonceSize {
		return text
	}
	compressed, err := k.aead.Open(nil, sealed[:nonceSize], sealed[nonceSize:], nil)
	if err != nil {
		return text
	}
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return text
	}
	plain, err := io.ReadAll(io.LimitReader(reader, maxText))
	if err != nil {
		return text
	}
	return string(plain)
}
