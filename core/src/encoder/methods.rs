//! The calls that draws and dispatches share.

/// The methods that [`Bound`](super::Bound) and [`Compute`](super::Compute) share.
macro_rules! binding_methods {
    () => {
        /// Binds a group at its type's place in the program's `bindings`.
        ///
        /// If a type is there twice, say which: `group::<_, 1>(..)`.
        #[inline(always)]
        pub fn group<G, const SET: usize>(&mut self, group: &$crate::Group<G>) -> Result<&mut Self>
        where
            P::Bindings: $crate::HasGroup<G, SET>,
        {
            self.binder.bind_group(self.pipeline, SET, group.raw())?;
            Ok(self)
        }

        /// Binds resources for this one use, without making a [`Group`](crate::Group). They may
        /// include transient data.
        pub fn group_once<G: $crate::Bindings, const SET: usize>(
            &mut self,
            bindings: &G,
        ) -> Result<&mut Self>
        where
            P::Bindings: $crate::HasGroup<G, SET>,
        {
            let (reflected, pipeline) = (bindings.reflected(), self.pipeline);
            self.binder
                .bind_entries(pipeline, SET, &G::LAYOUT, reflected, &|all| bindings.collect(all))?;
            Ok(self)
        }

        /// Sets the program's `push` data, until it is set again or another pipeline is bound.
        #[inline(always)]
        pub fn push(&mut self, value: &P::Push) -> Result<&mut Self> {
            // SAFETY: the pipeline is a `Pipeline<P>`.
            unsafe { self.binder.push(self.pipeline, value) }?;
            Ok(self)
        }

        /// Copies `data` to memory that lasts as long as the encoder.
        #[inline]
        pub fn transient<T: $crate::Upload>(&mut self, data: &[T]) -> Result<$crate::Transient<T>> {
            self.binder.recording_mut().transient(data)
        }

        /// Opens a named scope that debugging tools show. Open scopes close with the pass, or with
        /// the last of these dispatches.
        pub fn push_scope(&mut self, name: &str) -> Result<&mut Self> {
            self.binder.recording_mut().push_scope(name)?;
            Ok(self)
        }

        /// Closes the innermost scope of the pass, or of these dispatches.
        pub fn pop_scope(&mut self) -> Result<&mut Self> {
            self.binder.recording_mut().pop_scope()?;
            Ok(self)
        }
    };
}

pub(super) use binding_methods;
