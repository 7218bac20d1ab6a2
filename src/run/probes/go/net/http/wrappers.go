package http

import (
	"reflect"
	"sync"
	"unsafe"
)

const chaosMaxWrappers = 16

// A wrapper's field holds a chaosInnerMock only while a call is in flight, since a test may look at it afterwards.
var chaosWrapping struct {
	sync.Mutex
	calls int
	swaps []chaosSwap
}

type chaosSwap struct {
	field    *RoundTripper
	original RoundTripper
	// The two words of what was put there. Interfaces whose values hold a map or a function cannot be compared.
	ours [2]uintptr
}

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
func chaosUnderWrappers(transport RoundTripper) (_ RoundTripper, end func()) {
	chaosWrapping.Lock()
	defer chaosWrapping.Unlock()
	chaosWrapping.calls++
	if changed := chaosReplaceMocks(transport, chaosMaxWrappers); changed != nil {
		transport = changed
	}
	return transport, chaosRestoreMocks
}

//go:norace
func chaosRestoreMocks() {
	chaosWrapping.Lock()
	defer chaosWrapping.Unlock()
	if chaosWrapping.calls--; chaosWrapping.calls > 0 {
		return
	}
	for _, swap := range chaosWrapping.swaps {
		// The program may have put something else there meanwhile.
		if *(*[2]uintptr)(unsafe.Pointer(swap.field)) == swap.ours {
			*swap.field = swap.original
		}
	}
	chaosWrapping.swaps = nil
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
			original := *field
			*field, isChanged = next, true
			if !isCopy {
				swap := chaosSwap{field, original, *(*[2]uintptr)(unsafe.Pointer(field))}
				chaosWrapping.swaps = append(chaosWrapping.swaps, swap)
			}
		}
	}
	if isCopy && isChanged {
		return fields.Interface().(RoundTripper)
	}
	return nil
}
