package config

import (
	"fmt"
	"reflect"
	"strings"
)

// field is one key of a struct.
type field struct {
	name  string // The last part of key.
	key   string
	tag   reflect.StructTag
	value reflect.Value
}

func (f field) secret() bool {
	return f.tag.Get("secret") != "" || f.value.Type() == reflect.TypeFor[Headers]()
}

// fieldsOf lists the keys of the struct v, which stands at key parent.
func fieldsOf(v reflect.Value, parent string) []field {
	var fields []field
	for sf, value := range v.Fields() {
		name, options, _ := strings.Cut(sf.Tag.Get("yaml"), ",")
		switch {
		case options == "inline":
			fields = append(fields, fieldsOf(value, parent)...)
		case name != "" && name != "-":
			fields = append(fields, field{name: name, key: join(parent, name), tag: sf.Tag, value: value})
		}
	}
	return fields
}

func join(parent, name string) string {
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// walk visits every key at or below v, parents first.
func walk(v reflect.Value, key string, visit func(field)) {
	switch v.Kind() {
	case reflect.Pointer:
		walk(v.Elem(), key, visit)
	case reflect.Struct:
		for _, f := range fieldsOf(v, key) {
			visit(f)
			walk(f.value, f.key, visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), fmt.Sprintf("%s[%d]", key, i), visit)
		}
	case reflect.Map:
		for k, item := range v.Seq2() {
			walk(item, join(key, k.String()), visit)
		}
	default:
	}
}
