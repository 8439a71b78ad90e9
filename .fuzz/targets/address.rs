#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| _ = tfstage::fuzzing::address(text));
