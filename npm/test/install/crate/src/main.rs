const TOOL: &str = r#"{"name": "label", "inputSchema": {"type": "object", "required": ["labels"],
    "properties": {"labels": {"type": "object", "additionalProperties": {"type": "string"}}}}}"#;

fn main() -> Result<(), toolshape::Error> {
    let mut options = toolshape::Options::default();
    options.target = "openai-strict".into();
    let toolset = toolshape::fit(TOOL, &options)?;
    match toolset.call("label", r#"{"labels": [{"key": "team", "value": "billing"}]}"#) {
        Ok(call) => println!("{}", call.arguments),
        Err(refusal) => println!("{}", refusal.result),
    }
    Ok(())
}
