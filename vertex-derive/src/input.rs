//! A struct, as all three derives see it.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Generics, Ident, LitStr, Member, Path, Type};

use crate::keys::{Errors, Grammar, Keys, Place};

pub(crate) struct Struct<'a> {
    pub(crate) ident: &'a Ident,
    pub(crate) generics: &'a Generics,
    /// The path of `lockstride`.
    pub(crate) root: TokenStream,
    pub(crate) keys: Keys,
    pub(crate) fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub(crate) member: Member,
    pub(crate) ty: &'a Type,
    pub(crate) keys: Keys,
}

impl<'a> Struct<'a> {
    pub(crate) fn parse(input: &'a DeriveInput, grammar: &Grammar, errors: &mut Errors) -> Self {
        let keys = grammar.parse(&input.attrs, Place::Struct, errors);
        let root = keys.get("crate").and_then(|key| {
            let path: LitStr = key.value("a path in quotes", errors)?;
            errors.keep(path.parse_with(Path::parse_mod_style))
        });
        let mut refuse = |keyword: &dyn ToTokens, kind| {
            let derive = grammar.derive;
            errors
                .add(keyword, format!("{kind} has no fixed fields; derive `{derive}` on a struct"));
            Vec::new()
        };
        let fields = match &input.data {
            Data::Enum(data) => refuse(&data.enum_token, "an enum"),
            Data::Union(data) => refuse(&data.union_token, "a union"),
            Data::Struct(data) => (data.fields.iter().zip(data.fields.members()))
                .map(|(field, member)| {
                    let keys = grammar.parse(&field.attrs, Place::Field, errors);
                    Field { member, ty: &field.ty, keys }
                })
                .collect(),
        };
        let root = root.map_or_else(|| quote!(::lockstride), Path::into_token_stream);
        Self { ident: &input.ident, generics: &input.generics, root, keys, fields }
    }

    pub(crate) fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    /// `impl<..> #name for Struct<..> where ..`, with `extra` among the predicates.
    pub(crate) fn impl_header(&self, name: TokenStream, extra: TokenStream) -> TokenStream {
        let (root, ident) = (&self.root, self.ident);
        let (parameters, arguments, clause) = self.generics.split_for_impl();
        let predicates = clause.into_iter().flat_map(|clause| &clause.predicates);
        quote!(impl #parameters #root::#name for #ident #arguments where #(#predicates,)* #extra)
    }

    /// Predicates that bound those of `types` which depend on a parameter. The others are checked
    /// where they are used, which gives the better error.
    pub(crate) fn bounds<'t>(
        &self,
        types: impl Iterator<Item = &'t Type>,
        bound: TokenStream,
    ) -> TokenStream {
        let generic = types.filter(|ty| self.is_generic() && self.mentions(ty.to_token_stream()));
        quote!(#(#generic: #bound,)*)
    }

    /// Whether there are type or const parameters.
    pub(crate) fn is_generic(&self) -> bool {
        self.parameters().next().is_some()
    }

    fn parameters(&self) -> impl Iterator<Item = &Ident> {
        let types = self.generics.type_params().map(|parameter| &parameter.ident);
        types.chain(self.generics.const_params().map(|parameter| &parameter.ident))
    }

    fn mentions(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Ident(ident) => self.parameters().any(|parameter| *parameter == ident),
            TokenTree::Group(group) => self.mentions(group.stream()),
            _ => false,
        })
    }
}

impl Field<'_> {
    /// The name without `r#`, or the position in a tuple struct.
    pub(crate) fn own_name(&self) -> LitStr {
        let name = match &self.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        LitStr::new(&name, self.span())
    }

    /// The value of the `name` key, else the field's own name.
    pub(crate) fn name(&self, errors: &mut Errors) -> LitStr {
        self.keys.get("name").and_then(|key| key.name(errors)).unwrap_or_else(|| self.own_name())
    }

    pub(crate) fn span(&self) -> Span {
        match &self.member {
            Member::Named(ident) => ident.span(),
            Member::Unnamed(_) => self.ty.span(),
        }
    }

    /// Whether shaders see it: it is neither padding nor skipped. If not, keys are a mistake.
    pub(crate) fn is_visible(&self, errors: &mut Errors) -> bool {
        let reason = if self.keys.get("skip").is_some() {
            "a skipped field; remove it or `skip`"
        } else if self.own_name().value().starts_with('_') {
            "padding; remove it or the `_` that starts the field's name"
        } else {
            return true;
        };
        if let Some(key) = self.keys.other_than("skip") {
            errors.add(&key.ident, format!("`{}` has no effect on {reason}", key.ident));
        }
        false
    }
}

/// Reports each name that was already taken.
pub(crate) fn check_distinct<'n>(names: impl Iterator<Item = &'n LitStr>, errors: &mut Errors) {
    let mut seen = std::collections::BTreeSet::new();
    for name in names {
        if !seen.insert(name.value()) {
            errors.add(name, format!("the name `{}` is used twice; change one", name.value()));
        }
    }
}
