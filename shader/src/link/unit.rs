//! One compiled stage, and its variables as the source declared them.

use std::collections::HashMap;
use std::sync::Arc;

use lockstride_types::shader::{Scalar, Stage};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};

use crate::front::{Declaration, Declarations, Values};
use crate::spirv::{Module, Usage, Variable};
use crate::types::{Member, Place, Type};

/// The block in which glslang gathers loose uniforms.
const LOOSE_BLOCK: &str = "gl_DefaultUniformBlock";

/// One compiled stage.
pub(crate) struct Unit {
    pub stage: Stage,
    /// What messages call its source.
    pub file: Arc<str>,
    pub module: Module,
    /// The values of its uniforms that have an initialiser.
    pub initial: Values,
    declarations: Declarations,
    usage: HashMap<Word, Usage>,
}

impl Unit {
    pub(crate) fn new(
        stage: Stage,
        file: Arc<str>,
        module: Module,
        declarations: Declarations,
        initial: Values,
    ) -> Self {
        Self { stage, file, usage: module.usage(), module, initial, declarations }
    }

    /// The variables of a class that the user declared, in the source's order.
    pub(super) fn variables(&self, classes: &[StorageClass]) -> Vec<Variable> {
        let mut variables = self.module.variables();
        variables.retain(|&variable| {
            classes.contains(&variable.class) && !self.module.is_built_in(variable)
        });
        variables
            .sort_by_cached_key(|&variable| self.declaration(variable).map(|found| found.order));
        variables
    }

    /// What the code did with a variable before any edit. `None` if it never mentions it.
    pub(super) fn usage(&self, variable: Variable) -> Option<&Usage> {
        self.usage.get(&variable.id)
    }

    /// The type of a built-in input or output that the code uses.
    pub(super) fn built_in(&self, class: StorageClass, wanted: BuiltIn) -> Option<Word> {
        let module = &self.module;
        let mut variables =
            module.variables().into_iter().filter(|variable| variable.class == class);
        variables.find_map(|variable| {
            let usage = self.usage(variable)?;
            if module.built_in(variable.id) == Some(wanted) {
                return Some(variable.ty);
            }
            let block = module.innermost(variable.ty).0;
            let mut members = usage.paths.iter().map(|path| path[0]);
            let member =
                members.find(|&member| module.built_in((block, member)) == Some(wanted))?;
            Some(module.operand(block, member as usize))
        })
    }

    /// The components of a built-in output. Zero if the code does not use it.
    pub(crate) fn written(&self, wanted: BuiltIn) -> u32 {
        let ty = self.built_in(StorageClass::Output, wanted);
        ty.map_or(0, |ty| self.reflect(ty, None, None).components())
    }

    /// The name of a variable's block, if it is one or an array of one.
    pub(super) fn block_name(&self, variable: Variable) -> Option<&str> {
        let ty = self.module.innermost(variable.ty).0;
        self.module.has(ty, Decoration::Block).then(|| self.module.name(ty))
    }

    pub(super) fn holds_loose_uniforms(&self, variable: Variable) -> bool {
        self.block_name(variable) == Some(LOOSE_BLOCK)
    }

    pub(super) fn declaration(&self, variable: Variable) -> Option<&Declaration> {
        let Some(block) = self.block_name(variable) else {
            // A sampler from a struct has a name such as `lights[1].shadow`.
            return self
                .declarations
                .variable(self.module.name(variable.id).split(['.', '[']).next()?);
        };
        let storage = match variable.class {
            StorageClass::Input => "in",
            StorageClass::Output => "out",
            StorageClass::StorageBuffer => "buffer",
            _ => "uniform",
        };
        self.declarations.block(storage, block)
    }

    pub(super) fn global(&self, name: &str) -> Option<&Declaration> {
        self.declarations.variable(name)
    }

    pub(super) fn place(&self, variable: Variable) -> Place {
        self.place_of(self.declaration(variable))
    }

    pub(super) fn place_of(&self, declaration: Option<&Declaration>) -> Place {
        declaration
            .map_or_else(|| Place { file: self.file.clone(), line: 1 }, |found| found.place.clone())
    }

    /// The type of a variable that is not a texture.
    pub(super) fn type_of(&self, variable: Variable) -> Type {
        let mut ty = self.reflect(variable.ty, None, self.declaration(variable));
        let paths = self.usage(variable).into_iter().flat_map(|usage| &usage.paths);
        paths.for_each(|path| ty.mark_used(path));
        ty
    }

    /// A type, with no regard to any declaration.
    pub(super) fn plain_type(&self, ty: Word) -> Type {
        self.reflect(ty, None, None)
    }

    /// Describes a type. `member` is the struct member that has it, where matrices are decorated.
    fn reflect(
        &self,
        ty: Word,
        member: Option<(Word, u32)>,
        declaration: Option<&Declaration>,
    ) -> Type {
        let module = &self.module;
        let spelling = declaration.map_or("", |declaration| &declaration.type_name);
        // In a block, glslang stores a `bool` as a `uint`.
        let scalar = |ty| match spelling {
            "bool" | "bvec2" | "bvec3" | "bvec4" => Scalar::Bool,
            _ => self.scalar(ty),
        };
        match module.op(ty) {
            Op::TypeVector => Type::Vector(scalar(module.operand(ty, 0)), module.operand(ty, 1)),
            Op::TypeMatrix => {
                let column = module.operand(ty, 0);
                Type::Matrix {
                    scalar: scalar(module.operand(column, 0)),
                    columns: module.operand(ty, 1),
                    rows: module.operand(column, 1),
                    stride: member
                        .and_then(|at| module.value(at, Decoration::MatrixStride))
                        .unwrap_or(0),
                    row_major: member.is_some_and(|at| module.has(at, Decoration::RowMajor)),
                }
            }
            op @ (Op::TypeArray | Op::TypeRuntimeArray) => Type::Array {
                element: Box::new(self.reflect(module.operand(ty, 0), member, declaration)),
                len: (op == Op::TypeArray)
                    .then(|| module.evaluate(module.operand(ty, 1)))
                    .flatten(),
                stride: module.value(ty, Decoration::ArrayStride).unwrap_or(0),
            },
            Op::TypeStruct => Type::Struct {
                name: module.name(ty).to_owned(),
                members: self.members(ty, declaration),
            },
            _ if spelling.contains("sampler") || spelling.contains("image") => Type::Hoisted,
            _ => Type::Vector(scalar(ty), 1),
        }
    }

    fn members(&self, parent: Word, declaration: Option<&Declaration>) -> Vec<Member> {
        let module = &self.module;
        let describe = |(index, ty): (u32, Word)| {
            let name = module.name((parent, index));
            let declaration = match module.name(parent) {
                LOOSE_BLOCK => self.global(name),
                _ => declaration.and_then(|parent| parent.members.get(index as usize)),
            };
            Member {
                name: name.to_owned(),
                offset: module.value((parent, index), Decoration::Offset).unwrap_or(0),
                ty: self.reflect(ty, Some((parent, index)), declaration),
                place: self.place_of(declaration),
                used: false,
            }
        };
        (0..).zip(module.members(parent)).map(describe).collect()
    }

    /// Other widths need capabilities, and are refused before anything is described.
    pub(super) fn scalar(&self, ty: Word) -> Scalar {
        match self.module.op(ty) {
            Op::TypeFloat if self.module.operand(ty, 0) == 64 => Scalar::F64,
            Op::TypeFloat => Scalar::F32,
            Op::TypeInt if self.module.operand(ty, 1) == 1 => Scalar::I32,
            Op::TypeInt => Scalar::U32,
            _ => Scalar::Bool,
        }
    }
}
