;; The least that a filter must do to see a call and its reply: hold the request, read both heads and
;; both bodies, and change nothing. What it costs is Envoy's price for any such filter.
(module
  (import "env" "proxy_get_header_map_pairs" (func $headers (param i32 i32 i32) (result i32)))
  (import "env" "proxy_get_buffer_bytes" (func $body (param i32 i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 2)
  (func (export "proxy_abi_version_0_2_1"))
  ;; Nothing is kept, so everything goes to the same place.
  (func (export "malloc") (param i32) (result i32) (i32.const 8))
  (func (export "proxy_on_context_create") (param i32 i32))

  ;; Each callback gives 0 to continue, or 1 to pause.
  (func (export "proxy_on_request_headers") (param i32 i32) (param $is_end i32) (result i32)
    (drop (call $headers (i32.const 0) (i32.const 0) (i32.const 4)))
    (i32.eqz (local.get $is_end)))
  (func (export "proxy_on_request_body") (param i32) (param $size i32) (param $is_end i32) (result i32)
    (drop (call $body (i32.const 0) (i32.const 0) (local.get $size) (i32.const 0) (i32.const 4)))
    (i32.eqz (local.get $is_end)))
  (func (export "proxy_on_response_headers") (param i32 i32 i32) (result i32)
    (drop (call $headers (i32.const 2) (i32.const 0) (i32.const 4)))
    (i32.const 0))
  (func (export "proxy_on_response_body") (param i32) (param $size i32) (param i32) (result i32)
    (drop (call $body (i32.const 1) (i32.const 0) (local.get $size) (i32.const 0) (i32.const 4)))
    (i32.const 0)))
