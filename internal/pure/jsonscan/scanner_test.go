package jsonscan

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestClassifyAgreesWithByteByByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		anyByte := rapid.OneOf(rapid.Byte(), rapid.SampledFrom([]byte(`"\{}[]#]|`)))
		block := (*[blockSize]byte)(rapid.SliceOfN(anyByte, blockSize, blockSize).Draw(t, "block"))
		var want, fast, portable [4]uint64
		for i, c := range block {
			for kind, members := range []string{`"`, `\`, `{[`, `}]`} {
				if strings.IndexByte(members, c) >= 0 {
					want[kind] |= 1 << i
				}
			}
		}
		fast[0], fast[1], fast[2], fast[3] = classify(block)
		portable[0], portable[1], portable[2], portable[3] = classifyWords(block)
		if fast != want || portable != want {
			t.Fatalf("classify = %x, classifyWords = %x, want %x", fast, portable, want)
		}
	})
}

// tree reads a whole value token by token, in the form that encoding/json gives.
func tree(s *Scanner, depth int) any {
	if depth > 200 {
		s.Fail(ErrLimit)
	}
	switch s.Peek() {
	case '{':
		object := map[string]any{}
		for key := range s.Fields() {
			name := string(key)
			object[name] = tree(s, depth+1)
		}
		return object
	case '[':
		array := []any{}
		for range s.Items() {
			array = append(array, tree(s, depth+1))
		}
		return array
	case '"':
		return string(s.String())
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(s.scalar()))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	long := strings.Repeat("x", 61)
	for _, seed := range []string{
		`{"a":[1,-2.5e3,true,null,{"b":"\u0000\ud83d\ude00é"}], "" : {} }`, `"` + long + `\\\"\\"`,
		`["` + long + `\"]}",[[]],"\\\\"]`, `{"a":"b"`, `[1,]`, `{"a" 1}`, "\"\xff\"", "\"\x01\"", `nul`, `"\`, `{null:1}`, "1\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var want any
		decoder := json.NewDecoder(bytes.NewReader(input))
		decoder.UseNumber()
		valid := json.Valid(input) && decoder.Decode(&want) == nil
		if bytes.Count(input, []byte("["))+bytes.Count(input, []byte("{")) > 200 || len(input) > maxScalar {
			return
		}
		for _, wrap := range []func(io.Reader) io.Reader{iotest.DataErrReader, iotest.OneByteReader} {
			s := New(wrap(bytes.NewReader(input)))
			got := tree(s, 0)
			s.End()
			if (s.Err() == nil) != valid || valid && !reflect.DeepEqual(got, want) {
				t.Fatalf("read %v (%v); encoding/json gives %v (valid: %v)", got, s.Err(), want, valid)
			}
			s.Release()

			s = New(wrap(strings.NewReader(string(input) + `,"next"`)))
			s.Skip()
			if comma := s.take(','); valid && (!comma || string(s.String()) != "next") {
				t.Fatalf("Skip did not stop at the value's end: %v", s.Err())
			}
			s.Release()
		}
	})
}

func TestEveryCutIsAnError(t *testing.T) {
	whole := `{"log":"` + strings.Repeat(`[{\"a\":\"b\\\\\"}]`, 9) + `","events":[{"type":"x"}]}`
	for n := range len(whole) {
		s := New(strings.NewReader(whole[:n]))
		s.Skip()
		if s.Err() == nil {
			t.Fatalf("no error for the first %d bytes", n)
		}
	}
}

func TestLongStringGrowsTheWindow(t *testing.T) {
	long, grown := strings.Repeat("ab", windowSize), 0
	s := New(strings.NewReader(`["` + long + `\n"]`))
	s.Grow = func(bytes int) error {
		grown += bytes
		return nil
	}
	if got := tree(s, 0); !reflect.DeepEqual(got, []any{long + "\n"}) || grown != 3*windowSize {
		t.Errorf("error %v, grew by %d", s.Err(), grown)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestLimits(t *testing.T) {
	deep := New(endless('['))
	deep.Skip()
	long := New(io.MultiReader(strings.NewReader(`"`), endless('a')))
	_ = long.String()
	if !errors.Is(deep.Err(), ErrLimit) || !errors.Is(long.Err(), ErrLimit) {
		t.Errorf("endless nesting: %v; endless string: %v", deep.Err(), long.Err())
	}
}

func TestRawCopiesValuesLongerThanTheWindow(t *testing.T) {
	values := []string{`{"a": ["]\"", 1]}`, `"` + strings.Repeat("x", 3*windowSize) + `"`, "12", `[` + strings.Repeat(`{"b":null},`, windowSize/4) + `0]`}
	text := "[ " + strings.Join(values, " , ") + "]"
	for _, source := range []io.Reader{strings.NewReader(text), iotest.HalfReader(strings.NewReader(text))} {
		s := New(source)
		var got []string
		for range s.Items() {
			got = append(got, string(s.Raw()))
		}
		if s.Err() != nil || !reflect.DeepEqual(got, values) {
			t.Errorf("got %.80q, %v", got, s.Err())
		}
	}
	if s := New(strings.NewReader(`{"a":[`)); s.Raw() != nil || s.Err() == nil {
		t.Error("a value that is cut off passes")
	}
}
