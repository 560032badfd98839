//! A marker for typed handles.

/// Marks a value whose unchecked use relies on `T`'s constants or size. A subtype may have others,
/// so it must not coerce:
///
/// ```compile_fail
/// use lockstride::Pipeline;
/// fn coerce(pipeline: Pipeline<for<'a> fn(&'a ())>) -> Pipeline<fn(&'static ())> {
///     pipeline
/// }
/// ```
pub(crate) type Invariant<T> = std::marker::PhantomData<fn(T) -> T>;
