MODULE = example.com/sites
PROTOS = api/v1/site.proto
CRD_OPT = json-names=true

# The folder that holds protoc_gen_crd/options.proto.
OPTIONS ?= ../../proto

# The options' Go package comes from the module that requires only protobuf.
LIGHT_OPTIONS = Mprotoc_gen_crd/options.proto=berth.dev/berth/proto/options

# The packages under k8s.io/ whose proto files the API imports, directly or not.
# Their own Go types are not protobuf messages, so they are compiled into api/k8s.io/.
KUBERNETES = apimachinery/pkg/api/resource
MAPPINGS = $(foreach package,$(KUBERNETES),Mk8s.io/$(package)/generated.proto=$(MODULE)/api/k8s.io/$(package))

# Kubernetes' Go modules carry its proto files.
SOURCES = k8s.io/api k8s.io/apimachinery

.PHONY: generate
generate:
	go mod download $(SOURCES)
	protoc -I. -I$(OPTIONS) $$(go list -m -f '-I{{.Path}}={{.Dir}}' $(SOURCES)) \
		--go_out=. $(addprefix --go_opt=,module=$(MODULE) $(MAPPINGS) $(LIGHT_OPTIONS)) \
		$(PROTOS) $(KUBERNETES:%=k8s.io/%/generated.proto)
	protoc -I. -I$(OPTIONS) $$(go list -m -f '-I{{.Path}}={{.Dir}}' $(SOURCES)) \
		--crd_out=. $(addprefix --crd_opt=,module=$(MODULE) $(MAPPINGS) go-types=true $(CRD_OPT)) \
		$(PROTOS)
