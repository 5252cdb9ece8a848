//! Extracts without the rest of the binary, for profiling: `extract SOURCE [PREFIX]`.

fn main() -> Result<(), String> {
    let mut arguments = std::env::args().skip(1);
    let source = arguments.next().ok_or("name a project's folder or entry file")?;
    let found =
        apilens_extract::extract_under(source.as_ref(), arguments.next().as_deref()).map_err(|it| it.to_string())?;
    found.gaps.iter().for_each(|gap| eprintln!("{gap}"));
    eprintln!("{}", found.coverage);
    println!("{}", serde_json::to_string_pretty(&found.document).map_err(|it| it.to_string())?);
    // As the binary does, so that the two take the same time.
    std::mem::forget(found);
    Ok(())
}
