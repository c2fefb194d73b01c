// Package svr is epsilon support vector regression, with linear, polynomial and
// Gaussian kernels.
//
// [Train] solves the problem that LIBSVM's epsilon-SVR does, to the same
// tolerance, also where unscaled features make LIBSVM miss that. The loss
// estimates a conditional median, which for a rare harm is 0; [Params.Squared]
// estimates the mean. [CrossValidate] and [Search] keep the rows of one trace in
// one fold, and every [Score] has the error of predicting the mean beside the
// model's.
//
// The solver is sequential minimal optimisation with shrinking (solver.go), helped by Newton
// steps where it stalls (newton.go). A fitted [Model] is plain data, and a [Predictor]
// evaluates it without allocating.
package svr
