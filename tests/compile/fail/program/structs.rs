macro_rules! with {
    ($name:ident $($structs:tt)*) => {
        lockstride::program! {
            struct $name {
                compute: inline r"#version 450
                    struct Light { float w[2]; };
                    uniform A { Light light; float time; } a;
                    buffer B { Light light; layout(row_major) mat4 m; } b;
                    buffer C { Light light; } c;
                    uniform Unused { float x; };
                    void main() { b.light.w[0] = a.time + c.light.w[0]; }",
                bindings: Group,
                structs: $($structs)*
            }
        }
    };
}

#[derive(lockstride::Bindings)]
struct Group {
    a: lockstride::Uniform<A>,
    b: lockstride::StorageMut<C>,
    c: lockstride::Storage<C>,
}

with!(Fine { A, C, A.light as Light140 });

with!(NoBraces[A]);
with!(NoName { push });
with!(NotUsed { Unused });
with!(NoStruct { A.time as Time });
with!(TwoLayouts { Light as Any });
with!(TwoNested { A as A2, C as C2 });
with!(OneName { A as Same, C as Same });
with!(RowMajor { B, B.light as Light430 });
with!(WrongSize { A as A3, A.light = Light });

fn main() {}
