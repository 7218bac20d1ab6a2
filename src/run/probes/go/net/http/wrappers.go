package http

import (
	"reflect"
	"sync"
)

const chaosMaxWrappers = 16

// chaosWrapping is held while a wrapper is looked into, so a call that has got past it sees no more changes.
var chaosWrapping sync.Mutex

// chaosInnerMock is a mock beneath the program's own RoundTrippers, which may each call it any number of times.
type chaosInnerMock struct{ mock RoundTripper }

func (m chaosInnerMock) RoundTrip(req *Request) (*Response, error) {
	mock := m.mock
	if mock == nil {
		mock = DefaultTransport
	}
	if !chaosIsTests(mock) || !chaosCanSweep() {
		return mock.RoundTrip(req)
	}
	_, end := chaosBegin(req)
	defer end()
	return chaosMock{mock}.RoundTrip(req)
}

// chaosUnderWrappers gives the same wrappers, with each mock that their fields hold replaced by a chaosInnerMock.
func chaosUnderWrappers(transport RoundTripper) RoundTripper {
	chaosWrapping.Lock()
	defer chaosWrapping.Unlock()
	if changed := chaosReplaceMocks(transport, chaosMaxWrappers); changed != nil {
		return changed
	}
	return transport
}

// chaosReplaceMocks changes a pointer's struct in place, since a copy would split its state. It gives nil unless the
// wrapper itself has to be replaced. A wrapper may guard its fields with a lock that is unknown here, hence no race check.
//
//go:norace
func chaosReplaceMocks(wrapper RoundTripper, depth int) RoundTripper {
	switch wrapper.(type) {
	case *Transport, chaosInnerMock:
		return nil
	}
	value := reflect.ValueOf(wrapper)
	isCopy, isChanged := value.Kind() == reflect.Struct, false
	if isCopy {
		value = reflect.New(value.Type())
		value.Elem().Set(reflect.ValueOf(wrapper))
	}
	if depth == 0 || value.Kind() != reflect.Pointer || value.Elem().Kind() != reflect.Struct {
		return nil
	}
	fields := value.Elem()
	for i := 0; i < fields.NumField(); i++ {
		if fields.Field(i).Type() != reflect.TypeOf((*RoundTripper)(nil)).Elem() {
			continue
		}
		field := (*RoundTripper)(fields.Field(i).Addr().UnsafePointer())
		var next RoundTripper
		switch inner := *field; {
		case inner == nil:
			// It takes none for the default. Of another wrapper that cannot be known.
			if fields.Type().String() == "oauth2.Transport" && chaosIsTests(DefaultTransport) {
				next = chaosInnerMock{}
			}
		case chaosIsTests(inner):
			next = chaosInnerMock{inner}
		default:
			next = chaosReplaceMocks(inner, depth-1)
		}
		if next != nil {
			*field, isChanged = next, true
		}
	}
	if isCopy && isChanged {
		return fields.Interface().(RoundTripper)
	}
	return nil
}
