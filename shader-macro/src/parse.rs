//! The syntax of `program!`. A bad key is skipped, so that the rest still declares its type.

use std::path::Path;

use lockstride_types::shader::{Source, Sources, Stage};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, Lit, LitStr, Result, Token, Type, Visibility, braced};

use crate::structs;

mod keyword {
    syn::custom_keyword!(dynamic);
    syn::custom_keyword!(inline);
}

/// Each stage, by its key.
const STAGES: [(&str, Stage); 6] = [
    ("vertex", Stage::Vertex),
    ("tess_control", Stage::TessControl),
    ("tess_eval", Stage::TessEval),
    ("geometry", Stage::Geometry),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];

pub(crate) struct Invocation {
    pub(crate) krate: TokenTree,
    pub(crate) declarations: Vec<Declaration>,
}

/// One `struct Name { key: value, .. }`.
pub(crate) struct Declaration {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
    pub(crate) stages: Vec<StageSource>,
    pub(crate) input: Option<Input>,
    pub(crate) push: Option<Type>,
    pub(crate) bindings: Option<Type>,
    pub(crate) defines: Vec<(String, String)>,
    pub(crate) structs: Vec<structs::Request>,
    pub(crate) precompiled: Option<LitStr>,
    pub(crate) errors: Vec<Error>,
}

pub(crate) struct StageSource {
    pub(crate) stage: Stage,
    /// Whether `text` is GLSL, and not a path.
    pub(crate) inline: bool,
    pub(crate) text: LitStr,
}

pub(crate) enum Input {
    Dynamic(Span),
    Streams(Box<Type>),
}

impl Parse for Invocation {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let krate = input.parse()?;
        let mut declarations = vec![input.parse()?];
        while !input.is_empty() {
            declarations.push(input.parse()?);
        }
        Ok(Self { krate, declarations })
    }
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![struct]>()?;
        let mut this = Self {
            attributes,
            visibility,
            name: input.parse()?,
            stages: Vec::new(),
            input: None,
            push: None,
            bindings: None,
            defines: Vec::new(),
            structs: Vec::new(),
            precompiled: None,
            errors: Vec::new(),
        };
        let body;
        braced!(body in input);
        let mut seen = Vec::new();
        while !body.is_empty() {
            if let Err(error) = this.entry(&body, &mut seen) {
                this.errors.push(error);
                skip_to_next_key(&body)?;
            }
        }
        Ok(this)
    }
}

impl Declaration {
    /// What the compiler is given. `root` is the folder of the crate's `Cargo.toml`.
    pub(crate) fn sources(&self, root: &Path) -> Sources {
        let mut sources = Sources::new(self.name.unraw().to_string()).directory(root);
        for StageSource { stage, inline, text } in &self.stages {
            let glsl = match (inline, text.value()) {
                (true, text) => Source::Inline(text),
                (false, name) => Source::File { path: root.join(&name), name },
            };
            sources = sources.stage(*stage, glsl);
        }
        self.defines.iter().fold(sources, |sources, (name, value)| sources.define(name, value))
    }

    /// The `cfg` attributes, which every item of the expansion needs.
    pub(crate) fn conditions(&self) -> TokenStream {
        let conditions =
            self.attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        quote!(#(#conditions)*)
    }

    fn entry(&mut self, input: ParseStream<'_>, seen: &mut Vec<Ident>) -> Result<()> {
        let key = input.call(Ident::parse_any)?;
        if seen.contains(&key) {
            return Err(Error::new(key.span(), format!("`{key}` is given twice")));
        }
        seen.push(key.clone());
        input.parse::<Token![:]>()?;
        match key.to_string().as_str() {
            "input" => self.input = Some(input.parse()?),
            "push" => self.push = Some(input.parse()?),
            "bindings" => self.bindings = Some(input.parse()?),
            "defines" => self.defines = defines(input)?,
            "structs" => self.structs = structs::parse(input)?,
            "precompiled" => self.precompiled = Some(input.parse()?),
            name => match STAGES.iter().find(|&&(key, _)| key == name) {
                Some(&(_, stage)) => self.stages.push(StageSource::parse(stage, input)?),
                None => return Err(unknown_key(&key)),
            },
        }
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        Ok(())
    }
}

impl StageSource {
    fn parse(stage: Stage, input: ParseStream<'_>) -> Result<Self> {
        let inline = input.parse::<Option<keyword::inline>>()?.is_some();
        let expected = "expected a path such as \"shaders/mesh.vert\", or `inline r\"...\"`";
        let text: LitStr = input.parse().map_err(|error| Error::new(error.span(), expected))?;
        if !inline && text.value().contains('\n') {
            let message = "this is GLSL and not a path: write `inline` before it";
            return Err(Error::new(text.span(), message));
        }
        Ok(Self { stage, inline, text })
    }
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        if input.peek(keyword::dynamic) && !input.peek2(Token![::]) {
            return Ok(Self::Dynamic(input.parse::<keyword::dynamic>()?.span));
        }
        input.parse().map(Self::Streams)
    }
}

fn defines(input: ParseStream<'_>) -> Result<Vec<(String, String)>> {
    if !input.peek(syn::token::Brace) {
        return Err(input.error("expected defines such as `{ LIGHTS: 4, SHADOWS }`"));
    }
    let body;
    braced!(body in input);
    // Parsed apart from `input`, so that a mistake inside leaves no unread tokens to report.
    let list =
        |list: ParseStream<'_>| Punctuated::<_, Token![,]>::parse_terminated_with(list, define);
    Ok(syn::parse::Parser::parse2(list, body.parse()?)?.into_iter().collect())
}

fn define(input: ParseStream<'_>) -> Result<(String, String)> {
    let name = input.call(Ident::parse_any)?.unraw().to_string();
    if input.is_empty() || input.peek(Token![,]) {
        return Ok((name, "1".into()));
    }
    input.parse::<Token![:]>()?;
    let value = match input.parse()? {
        Lit::Str(text) => text.value(),
        Lit::Int(number) if matches!(number.suffix(), "" | "u") => {
            format!("{}{}", number.base10_digits(), number.suffix())
        }
        Lit::Float(number) if number.suffix().is_empty() => number.base10_digits().into(),
        // The preprocessor takes `#if true` as false.
        Lit::Bool(flag) => u8::from(flag.value).to_string(),
        other => {
            let message = "expected a number with no suffix, a `bool`, or GLSL in a string";
            return Err(Error::new(other.span(), message));
        }
    };
    Ok((name, value))
}

fn unknown_key(key: &Ident) -> Error {
    let stages = STAGES.map(|(key, _)| key).join("`, `");
    let message = format!(
        "unknown key `{key}`\nhelp: the keys are `{stages}`, \
         `input`, `push`, `bindings`, `defines`, `structs` and `precompiled`"
    );
    Error::new(key.span(), message)
}

fn skip_to_next_key(input: ParseStream<'_>) -> Result<()> {
    let at_key = || input.peek(Ident) && input.peek2(Token![:]) && !input.peek2(Token![::]);
    while !input.is_empty() && !at_key() {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}
