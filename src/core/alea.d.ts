// The package's main file would bring six more generators into a bundle.
declare module 'seedrandom/lib/alea.js' {
  const alea: typeof import('seedrandom').alea;
  export default alea;
}
