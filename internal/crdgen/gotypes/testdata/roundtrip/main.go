// This reads an object into its generated type, and prints a deep copy of it
// after overwriting all that the original points to.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

func main() {
	scheme := runtime.NewScheme()
	check(AddToScheme(scheme))
	data, err := io.ReadAll(os.Stdin)
	check(err)
	object, _, err := serializer.NewCodecFactory(scheme).UniversalDeserializer().Decode(data, nil, nil)
	check(err)
	copied := object.DeepCopyObject()
	erase(reflect.ValueOf(object))
	check(json.NewEncoder(os.Stdout).Encode(copied))
}

func erase(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		erase(value.Elem())
	case reflect.Struct:
		for i := range value.NumField() {
			if value.Type().Field(i).IsExported() {
				erase(value.Field(i))
			}
		}
	case reflect.Slice, reflect.Map:
		for _, element := range value.Seq2() {
			erase(element)
		}
		value.Clear()
	}
	if value.CanSet() {
		value.SetZero()
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
